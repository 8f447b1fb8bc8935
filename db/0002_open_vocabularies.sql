-- Targets, sources, roles, modes, outcomes and kinds of exposure are no longer listed in the schema, so that a
-- new one needs no new format. The program checks them where rows come in from outside.
-- SQLite cannot drop a CHECK, so each table is rebuilt with the same columns and rows.

DROP TRIGGER judging_finishes_an_item;

CREATE TABLE new_calibrations (
    version INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    target TEXT NOT NULL,
    source TEXT NOT NULL,
    provisional INTEGER NOT NULL CHECK (provisional IN (0, 1)),
    crowd INTEGER NOT NULL CHECK (crowd IN (0, 1)),
    created_at TEXT NOT NULL
);
INSERT INTO new_calibrations SELECT * FROM calibrations ORDER BY rowid;
DROP TABLE calibrations;
ALTER TABLE new_calibrations RENAME TO calibrations;

CREATE TABLE new_items (
    position INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    round TEXT NOT NULL REFERENCES rounds (uid),
    role TEXT NOT NULL,
    overlap INTEGER NOT NULL CHECK (typeof(overlap) = 'integer' AND overlap >= 0),
    source TEXT NOT NULL,
    genre TEXT,
    text TEXT NOT NULL,
    original TEXT,
    query TEXT NOT NULL CHECK (json_type(query) = 'object'),
    candidates TEXT NOT NULL CHECK (json_type(candidates) = 'array'),
    suppliers TEXT NOT NULL CHECK (json_type(suppliers) = 'array')
);
INSERT INTO new_items SELECT * FROM items ORDER BY rowid;
DROP TABLE items;
ALTER TABLE new_items RENAME TO items;
CREATE INDEX items_by_task ON items (task, role, overlap, round);

CREATE TABLE new_judgments (
    uid TEXT PRIMARY KEY NOT NULL,
    item TEXT NOT NULL REFERENCES items (uid),
    annotator TEXT NOT NULL,
    revision INTEGER NOT NULL CHECK (typeof(revision) = 'integer'),
    created_at TEXT NOT NULL,
    seconds REAL CHECK (typeof(seconds) IN ('real', 'null')),
    mode TEXT NOT NULL,
    outcome TEXT NOT NULL,
    ticked TEXT NOT NULL CHECK (json_type(ticked) = 'array'),
    rejected TEXT NOT NULL CHECK (json_type(rejected) = 'array'),
    typed TEXT NOT NULL CHECK (json_type(typed) = 'array'),
    unaided TEXT NOT NULL CHECK (json_type(unaided) = 'object'),
    informed INTEGER NOT NULL CHECK (informed IN (0, 1)),
    surplus INTEGER NOT NULL CHECK (surplus IN (0, 1)),
    shown TEXT NOT NULL CHECK (json_type(shown) = 'object')
);
INSERT INTO new_judgments SELECT * FROM judgments ORDER BY rowid;
DROP TABLE judgments;
ALTER TABLE new_judgments RENAME TO judgments;
CREATE INDEX judgments_by_item ON judgments (item, annotator, revision);

CREATE TABLE new_exposures (
    item TEXT NOT NULL REFERENCES items (uid),
    annotator TEXT NOT NULL,
    kind TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (item, annotator, kind)
);
INSERT INTO new_exposures SELECT * FROM exposures ORDER BY rowid;
DROP TABLE exposures;
ALTER TABLE new_exposures RENAME TO exposures;

CREATE TRIGGER judgments_are_never_changed BEFORE UPDATE ON judgments
BEGIN SELECT RAISE(ABORT, 'judgments are appended, never changed'); END;
CREATE TRIGGER judgments_are_never_deleted BEFORE DELETE ON judgments
BEGIN SELECT RAISE(ABORT, 'judgments are appended, never deleted'); END;
CREATE TRIGGER judging_finishes_an_item AFTER INSERT ON judgments
WHEN NOT EXISTS (SELECT 1 FROM finished WHERE item = new.item AND annotator = new.annotator)
BEGIN
    INSERT INTO finished (item, annotator, task) SELECT uid, new.annotator, task FROM items WHERE uid = new.item;
END;
