-- A study. docs/reference/data.md describes every column.
-- Rows are identified by text keys, so that copies from different hosts merge without renumbering.
-- An INTEGER PRIMARY KEY only orders rows within one file.

CREATE TABLE settings (
    name TEXT PRIMARY KEY NOT NULL,
    value TEXT NOT NULL CHECK (json_valid(value))
);

CREATE TABLE models (
    number INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    name TEXT NOT NULL,
    revision TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    on_screen INTEGER NOT NULL CHECK (on_screen IN (0, 1)),
    adopted_at TEXT NOT NULL
);

CREATE TABLE calibrations (
    version INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    target TEXT NOT NULL CHECK (target IN ('original', 'acceptable', 'annotator')),
    source TEXT NOT NULL CHECK (source IN ('brown', 'study')),
    provisional INTEGER NOT NULL CHECK (provisional IN (0, 1)),
    crowd INTEGER NOT NULL CHECK (crowd IN (0, 1)),
    created_at TEXT NOT NULL
);

CREATE TABLE calibration_scores (
    calibration TEXT NOT NULL REFERENCES calibrations (uid),
    model TEXT NOT NULL REFERENCES models (uid),
    items INTEGER NOT NULL CHECK (typeof(items) = 'integer'),
    thresholds TEXT NOT NULL CHECK (json_type(thresholds) = 'object'),
    scores BLOB NOT NULL,
    weights BLOB NOT NULL CHECK (length(weights) = length(scores)),
    PRIMARY KEY (calibration, model)
);

CREATE TABLE activations (
    uid TEXT PRIMARY KEY NOT NULL,
    calibration TEXT NOT NULL REFERENCES calibrations (uid),
    created_at TEXT NOT NULL
);

CREATE TABLE rounds (
    number INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    frozen_calibration TEXT REFERENCES calibrations (uid),
    created_at TEXT NOT NULL
);

CREATE TABLE items (
    position INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    round TEXT NOT NULL REFERENCES rounds (uid),
    role TEXT NOT NULL CHECK (role IN ('calibration', 'test', 'training', 'practice')),
    overlap INTEGER NOT NULL CHECK (typeof(overlap) = 'integer' AND overlap >= 0),
    source TEXT NOT NULL,
    genre TEXT,
    text TEXT NOT NULL,
    original TEXT,
    query TEXT NOT NULL CHECK (json_type(query) = 'object'),
    candidates TEXT NOT NULL CHECK (json_type(candidates) = 'array'),
    suppliers TEXT NOT NULL CHECK (json_type(suppliers) = 'array')
);
CREATE INDEX items_by_task ON items (task, role, overlap, round);

CREATE TABLE predictions (
    item TEXT NOT NULL REFERENCES items (uid),
    model TEXT NOT NULL REFERENCES models (uid),
    label_count INTEGER NOT NULL CHECK (typeof(label_count) = 'integer'),
    attention TEXT CHECK (attention IS NULL OR json_type(attention) = 'array'),
    labels BLOB NOT NULL,
    scores BLOB NOT NULL,
    PRIMARY KEY (item, model)
);

-- Exact figures for what lies beyond a prediction's best 500 labels. A NULL score is infinite.
CREATE TABLE tail_scores (
    item TEXT NOT NULL REFERENCES items (uid),
    model TEXT NOT NULL REFERENCES models (uid),
    label TEXT NOT NULL,
    score REAL CHECK (typeof(score) IN ('real', 'null')),
    PRIMARY KEY (item, model, label)
) WITHOUT ROWID;

CREATE TABLE tail_sizes (
    item TEXT NOT NULL REFERENCES items (uid),
    model TEXT NOT NULL REFERENCES models (uid),
    threshold REAL NOT NULL CHECK (typeof(threshold) = 'real'),
    size INTEGER NOT NULL CHECK (typeof(size) = 'integer'),
    PRIMARY KEY (item, model, threshold)
) WITHOUT ROWID;

CREATE TABLE judgments (
    uid TEXT PRIMARY KEY NOT NULL,
    item TEXT NOT NULL REFERENCES items (uid),
    annotator TEXT NOT NULL,
    revision INTEGER NOT NULL CHECK (typeof(revision) = 'integer'),
    created_at TEXT NOT NULL,
    seconds REAL CHECK (typeof(seconds) IN ('real', 'null')),
    mode TEXT NOT NULL CHECK (mode IN ('mark', 'first', 'blind', 'import')),
    outcome TEXT NOT NULL CHECK (outcome IN ('answered', 'none', 'skipped', 'flagged')),
    ticked TEXT NOT NULL CHECK (json_type(ticked) = 'array'),
    rejected TEXT NOT NULL CHECK (json_type(rejected) = 'array'),
    typed TEXT NOT NULL CHECK (json_type(typed) = 'array'),
    unaided TEXT NOT NULL CHECK (json_type(unaided) = 'object'),
    informed INTEGER NOT NULL CHECK (informed IN (0, 1)),
    surplus INTEGER NOT NULL CHECK (surplus IN (0, 1)),
    shown TEXT NOT NULL CHECK (json_type(shown) = 'object')
);
CREATE INDEX judgments_by_item ON judgments (item, annotator, revision);

CREATE TABLE exposures (
    item TEXT NOT NULL REFERENCES items (uid),
    annotator TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('original', 'colleagues')),
    created_at TEXT NOT NULL,
    PRIMARY KEY (item, annotator, kind)
);

CREATE TABLE resolutions (
    uid TEXT PRIMARY KEY NOT NULL,
    item TEXT NOT NULL REFERENCES items (uid),
    reviewer TEXT NOT NULL,
    accepted TEXT NOT NULL CHECK (json_type(accepted) = 'array'),
    created_at TEXT NOT NULL
);

CREATE TRIGGER judgments_are_never_changed BEFORE UPDATE ON judgments
BEGIN SELECT RAISE(ABORT, 'judgments are appended, never changed'); END;
CREATE TRIGGER judgments_are_never_deleted BEFORE DELETE ON judgments
BEGIN SELECT RAISE(ABORT, 'judgments are appended, never deleted'); END;

-- The queue. It belongs to this copy of the study, and is not exported.

-- Who has judged what, in the order that they first did.
CREATE TABLE finished (
    number INTEGER PRIMARY KEY,
    item TEXT NOT NULL,
    annotator TEXT NOT NULL,
    task TEXT NOT NULL,
    UNIQUE (item, annotator)
);
CREATE INDEX finished_by_annotator ON finished (annotator, task);
CREATE TRIGGER judging_finishes_an_item AFTER INSERT ON judgments
WHEN NOT EXISTS (SELECT 1 FROM finished WHERE item = new.item AND annotator = new.annotator)
BEGIN
    INSERT INTO finished (item, annotator, task) SELECT uid, new.annotator, task FROM items WHERE uid = new.item;
END;

CREATE TABLE claims (
    item TEXT NOT NULL REFERENCES items (uid),
    annotator TEXT NOT NULL,
    holder TEXT,
    expires_at REAL NOT NULL,
    PRIMARY KEY (item, annotator)
);

-- Items on screen but not yet judged, so that a blind answer survives a crash and stays blind.
CREATE TABLE sightings (
    item TEXT NOT NULL REFERENCES items (uid),
    annotator TEXT NOT NULL,
    unaided TEXT,
    PRIMARY KEY (item, annotator)
);

-- Every item up to this position is full, or has been offered to the annotator.
CREATE TABLE cursors (
    annotator TEXT NOT NULL,
    task TEXT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (annotator, task)
);
