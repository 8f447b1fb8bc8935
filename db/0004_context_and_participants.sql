-- An item may have the text around it, its place in a corpus, and its rows as people write them.

ALTER TABLE items ADD COLUMN context TEXT CHECK (context IS NULL OR json_type(context) = 'object');
ALTER TABLE items ADD COLUMN document TEXT;
ALTER TABLE items ADD COLUMN place INTEGER CHECK (typeof(place) IN ('integer', 'null'));
ALTER TABLE items ADD COLUMN spellings TEXT NOT NULL DEFAULT '{}' CHECK (json_type(spellings) = 'object');

-- How a round is shown. NULL, in a round from an older format, means the study's setting of that name.
ALTER TABLE rounds ADD COLUMN mode TEXT;
ALTER TABLE rounds ADD COLUMN hide_models INTEGER CHECK (hide_models IN (0, 1));
ALTER TABLE rounds ADD COLUMN locked INTEGER NOT NULL DEFAULT 0 CHECK (locked IN (0, 1));
ALTER TABLE rounds ADD COLUMN trial TEXT CHECK (trial IS NULL OR json_type(trial) = 'object');

-- A check item's plainly wrong row. Its plainly right one is its original.
ALTER TABLE items ADD COLUMN wrong TEXT;

-- A row of a lab's file. Two may share an item: one frame with two endings.
CREATE TABLE stimuli (
    uid TEXT PRIMARY KEY NOT NULL,
    item TEXT NOT NULL REFERENCES items (uid),
    word TEXT,
    columns TEXT NOT NULL CHECK (json_type(columns) = 'object')
);

-- A lead's decisions are appended, so that copies merge. The latest about each person or item stands.
CREATE TABLE exclusions (
    uid TEXT PRIMARY KEY NOT NULL,
    annotator TEXT NOT NULL,
    holds INTEGER NOT NULL CHECK (holds IN (0, 1)),
    created_at TEXT NOT NULL
);
CREATE VIEW excluded AS
SELECT annotator FROM (SELECT annotator, holds, max(created_at) FROM exclusions GROUP BY annotator) WHERE holds;

CREATE TABLE retirements (
    uid TEXT PRIMARY KEY NOT NULL,
    item TEXT NOT NULL REFERENCES items (uid),
    holds INTEGER NOT NULL CHECK (holds IN (0, 1)),
    created_at TEXT NOT NULL
);
CREATE INDEX retirements_by_item ON retirements (item, created_at);

-- A name that someone had before they were renamed.
CREATE TABLE aliases (
    alias TEXT PRIMARY KEY NOT NULL,
    annotator TEXT NOT NULL
);
