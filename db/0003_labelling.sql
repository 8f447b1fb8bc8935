-- A corpus that is being labelled. A study has one at most. Its units are numbered from 0, in the file's order.

CREATE TABLE labelling (
    uid TEXT PRIMARY KEY NOT NULL,
    task TEXT NOT NULL,
    file TEXT NOT NULL,
    units INTEGER NOT NULL CHECK (typeof(units) = 'integer' AND units > 0),
    audit INTEGER NOT NULL CHECK (audit IN (0, 1)),
    error TEXT NOT NULL,
    taggers TEXT NOT NULL CHECK (json_type(taggers) = 'object'),
    created_at TEXT NOT NULL
);
CREATE UNIQUE INDEX only_one_labelling ON labelling (units > 0);

CREATE TABLE blocks (
    first_unit INTEGER NOT NULL PRIMARY KEY,
    lengths TEXT NOT NULL CHECK (json_type(lengths) = 'array'),
    lines BLOB NOT NULL,
    evidence BLOB NOT NULL
);

CREATE TABLE batches (
    uid TEXT PRIMARY KEY NOT NULL,
    expected_work INTEGER NOT NULL CHECK (typeof(expected_work) = 'integer'),
    created_at TEXT NOT NULL,
    suggestions BLOB NOT NULL
);

CREATE TABLE freezes (
    uid TEXT PRIMARY KEY NOT NULL,
    error TEXT NOT NULL,
    pool INTEGER NOT NULL CHECK (typeof(pool) = 'integer' AND pool >= 0),
    allowed INTEGER NOT NULL CHECK (typeof(allowed) = 'integer'),
    expected_work INTEGER NOT NULL CHECK (typeof(expected_work) = 'integer'),
    created_at TEXT NOT NULL,
    sample TEXT NOT NULL CHECK (json_type(sample) = 'array'),
    suggestions BLOB NOT NULL
);

CREATE TABLE verdicts (
    uid TEXT PRIMARY KEY NOT NULL,
    unit INTEGER NOT NULL CHECK (typeof(unit) = 'integer'),
    annotator TEXT NOT NULL,
    label TEXT,
    stage TEXT NOT NULL,
    edit INTEGER NOT NULL CHECK (edit IN (0, 1)),
    offered TEXT NOT NULL CHECK (json_type(offered) = 'object'),
    seconds REAL CHECK (typeof(seconds) IN ('real', 'null')),
    created_at TEXT NOT NULL
);
CREATE INDEX verdicts_by_unit ON verdicts (unit);
CREATE INDEX verdicts_by_annotator ON verdicts (annotator, edit);
CREATE INDEX verdicts_by_time ON verdicts (created_at);

CREATE TRIGGER verdicts_are_never_changed BEFORE UPDATE ON verdicts
BEGIN SELECT RAISE(ABORT, 'verdicts are appended, never changed'); END;
CREATE TRIGGER verdicts_are_never_deleted BEFORE DELETE ON verdicts
BEGIN SELECT RAISE(ABORT, 'verdicts are appended, never deleted'); END;

-- The rest is this file's own bookkeeping, which follows from the above and is not exported.

CREATE TABLE waiting (
    place INTEGER PRIMARY KEY,
    unit INTEGER NOT NULL UNIQUE,
    sentence INTEGER NOT NULL,  -- its first unit
    stage TEXT NOT NULL,
    offered TEXT NOT NULL,
    holder TEXT,
    held_at REAL
);
CREATE INDEX waiting_by_holder ON waiting (holder);
CREATE INDEX waiting_by_sentence ON waiting (sentence);

CREATE TABLE learners (holder TEXT NOT NULL, held_at REAL NOT NULL);
