-- Targets, sources, roles, modes, outcomes and kinds of exposure are no longer listed in the schema, so that a
-- new one needs no new format. The program checks them where rows come in from outside.
-- SQLite cannot drop a CHECK, so each table is rebuilt with the same rows.
-- A calibration also says what it rests on, and a prediction how its scores go on beyond the stored labels.

DROP TRIGGER judging_finishes_an_item;

CREATE TABLE new_calibrations (
    version INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    target TEXT NOT NULL,
    source TEXT NOT NULL,
    provisional INTEGER NOT NULL CHECK (provisional IN (0, 1)),
    crowd INTEGER NOT NULL CHECK (crowd IN (0, 1)),
    created_at TEXT NOT NULL,
    text_source TEXT,
    originals INTEGER NOT NULL CHECK (originals IN (0, 1)),
    none_unrecorded INTEGER NOT NULL CHECK (none_unrecorded IN (0, 1))
);
INSERT INTO new_calibrations SELECT *, 'Brown', 1, 0 FROM calibrations ORDER BY rowid;
DROP TABLE calibrations;
ALTER TABLE new_calibrations RENAME TO calibrations;

-- Format 1 calibrated on all that a study had at the time. Where that was several sources, text_source is NULL.
UPDATE calibrations SET (text_source, crowd, originals, none_unrecorded) = (
    SELECT CASE WHEN count(DISTINCT items.source) = 1 AND count(DISTINCT annotator = '(crowd)') < 2
                THEN min(items.source) END,
           ifnull(max(annotator = '(crowd)'), 0),
           count(original) > 0,
           ifnull(max(mode = 'import' AND typed != '[]'), 0)
    FROM items
    JOIN rounds ON rounds.uid = round AND rounds.created_at <= calibrations.created_at
    LEFT JOIN judgments ON item = items.uid AND judgments.created_at <= calibrations.created_at
         AND (target = 'acceptable' OR target = 'annotator' AND (mode = 'blind' OR unaided != '{}'))
    WHERE items.task = calibrations.task AND role = 'calibration'
      AND CASE target WHEN 'original' THEN original NOT NULL ELSE annotator NOT NULL END
) WHERE source = 'study';

ALTER TABLE calibration_scores ADD COLUMN per_score TEXT CHECK (per_score IS NULL OR json_type(per_score) = 'object');
ALTER TABLE predictions ADD COLUMN profile BLOB;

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
