-- All that people have said is in `judgments`: about a round's items, about a corpus's units, and in reviews.
-- All that they have seen is in `exposures`. In both, `item` is an item's uid or 'unit N', as a note's subject is.

CREATE TABLE new_judgments (
    uid TEXT PRIMARY KEY NOT NULL,
    item TEXT NOT NULL,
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
    shown TEXT NOT NULL CHECK (json_type(shown) = 'object'),
    answer TEXT NOT NULL CHECK (json_type(answer) = 'object'),
    unit INTEGER CHECK (unit IS NULL OR typeof(unit) = 'integer' AND item = 'unit ' || unit),
    stage TEXT NOT NULL,
    edit INTEGER NOT NULL CHECK (edit IN (0, 1)),
    additions INTEGER NOT NULL CHECK (typeof(additions) = 'integer'),
    set_aside INTEGER NOT NULL CHECK (set_aside IN (0, 1))
);

INSERT INTO new_judgments
SELECT uid, item, annotator, revision, created_at, seconds, mode, outcome, ticked, rejected, typed, unaided, informed,
       surplus, shown,
       CASE outcome WHEN 'skipped' THEN '{"flagged":false}' WHEN 'flagged' THEN '{"flagged":true}' ELSE json_object(
           'labels', json((SELECT json_group_array(DISTINCT label) FROM (
               SELECT key AS label FROM json_each(unaided)
               UNION ALL SELECT value FROM json_each(ticked)
               UNION ALL SELECT value FROM json_each(typed))))) END,
       NULL, '', revision > 1, 0, 0
FROM judgments ORDER BY rowid;

INSERT INTO new_judgments
SELECT uid, item, reviewer,
       (SELECT ifnull(max(revision), 0) FROM judgments WHERE item = review.item AND annotator = review.reviewer)
       + row_number() OVER (PARTITION BY item, reviewer ORDER BY created_at, uid),
       created_at, NULL, 'mark', iif(json_array_length(accepted), 'answered', 'none'), accepted, '[]', '[]', '{}', 1,
       0, '{"rows":[],"marks_visible":false}', json_object('labels', json(accepted)), NULL, 'review', 1, 0, 0
FROM resolutions AS review ORDER BY rowid;

WITH opinions AS (
    SELECT *, rowid AS number,
           row_number() OVER (PARTITION BY unit, annotator ORDER BY created_at, uid) AS revision,
           CASE WHEN json_type(answer, '$.label') NOT NULL THEN json_array(json_extract(answer, '$.label'))
                WHEN json_type(answer, '$.labels') NOT NULL THEN json_extract(answer, '$.labels')
                ELSE (SELECT json_group_array(DISTINCT json_extract(value, '$[2]'))
                      FROM json_each(answer, '$.entities')) END AS labels,
           json_object('rows', json((SELECT json_group_array(key) FROM json_each(offered))),
                       'marks_visible', json(iif(suggested, 'true', 'false'))) AS shown
    FROM verdicts
)
INSERT INTO new_judgments
SELECT uid, 'unit ' || unit, annotator, revision, created_at, seconds, 'label',
       CASE WHEN json_type(answer, '$.flagged') = 'true' THEN 'flagged'
            WHEN json_type(answer, '$.flagged') = 'false' THEN 'skipped'
            WHEN json_array_length(answer, '$.labels') = 0 THEN 'none' ELSE 'answered' END,
       (SELECT json_group_array(value) FROM json_each(labels) WHERE value IN (SELECT key FROM json_each(offered))),
       '[]',
       (SELECT json_group_array(value) FROM json_each(labels) WHERE value NOT IN (SELECT key FROM json_each(offered))),
       '{}', stage = 'review', 0,
       iif(EXISTS (SELECT 1 FROM json_each(offered) WHERE value NOT NULL),
           json_set(shown, '$.probability', json((SELECT json_group_array(value) FROM json_each(offered)))), shown),
       answer, unit, stage, edit, additions, set_aside
FROM opinions ORDER BY number;

CREATE TABLE new_exposures (
    item TEXT NOT NULL,
    annotator TEXT NOT NULL,
    kind TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (item, annotator, kind)
);
INSERT INTO new_exposures SELECT * FROM exposures ORDER BY rowid;
INSERT INTO new_exposures SELECT 'unit ' || unit, annotator, 'colleagues', '' FROM glimpses ORDER BY rowid;

DROP TABLE judgments;
DROP TABLE resolutions;
DROP TABLE verdicts;
DROP TABLE exposures;
DROP TABLE glimpses;
ALTER TABLE new_judgments RENAME TO judgments;
ALTER TABLE new_exposures RENAME TO exposures;

CREATE INDEX judgments_by_item ON judgments (item, annotator, revision);
CREATE INDEX judgments_by_annotator ON judgments (annotator, edit);
CREATE INDEX judgments_by_time ON judgments (created_at);
CREATE INDEX judgments_set_aside ON judgments (set_aside) WHERE set_aside;

CREATE VIEW retired AS
SELECT item FROM (SELECT item, holds, max(created_at) FROM retirements GROUP BY item) WHERE holds;

CREATE TRIGGER judgments_are_never_changed BEFORE UPDATE ON judgments
BEGIN SELECT RAISE(ABORT, 'judgments are appended, never changed'); END;
CREATE TRIGGER judgments_are_never_deleted BEFORE DELETE ON judgments
BEGIN SELECT RAISE(ABORT, 'judgments are appended, never deleted'); END;
CREATE TRIGGER a_judgment_needs_its_item BEFORE INSERT ON judgments
WHEN new.unit IS NULL AND NOT EXISTS (SELECT 1 FROM items WHERE uid = new.item)
BEGIN SELECT RAISE(ABORT, 'a judgment is of an unknown item'); END;

CREATE TRIGGER judging_finishes_an_item AFTER INSERT ON judgments
WHEN new.stage = '' AND NOT EXISTS (SELECT 1 FROM finished WHERE item = new.item AND annotator = new.annotator)
BEGIN
    INSERT INTO finished (item, annotator, task) SELECT uid, new.annotator, task FROM items WHERE uid = new.item;
END;

CREATE TRIGGER an_opinion_outdates_waiting AFTER INSERT ON judgments WHEN new.unit NOT NULL
BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER a_renaming_outdates_waiting AFTER UPDATE ON judgments WHEN new.unit NOT NULL
BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER an_erasure_outdates_waiting AFTER DELETE ON judgments WHEN old.unit NOT NULL
BEGIN DELETE FROM waiting_is_current; END;

-- A model's training items are stored with it. Until now, only items with the role 'training' could be among them.
ALTER TABLE models ADD COLUMN learned_from TEXT NOT NULL DEFAULT '[]' CHECK (json_type(learned_from) = 'array');
UPDATE models SET learned_from = (
    SELECT json_group_array(uid) FROM items
    WHERE items.task = models.task AND role = 'training' AND uid IN (SELECT item FROM judgments)
) WHERE name = 'adapter';

-- The work that each of some usual bounds would take after a batch, as expected_work and work_range have it.
ALTER TABLE batches ADD COLUMN prices TEXT NOT NULL DEFAULT '{}' CHECK (json_type(prices) = 'object');

-- A corpus can grow. Its earlier units keep their numbers, and each freeze is about the units that it had then.
ALTER TABLE labelling ADD COLUMN grown_at TEXT NOT NULL DEFAULT '';
ALTER TABLE freezes ADD COLUMN units INTEGER NOT NULL DEFAULT 0 CHECK (typeof(units) = 'integer');
UPDATE freezes SET units = ifnull((SELECT units FROM labelling), 0);

CREATE TABLE arrivals (
    uid TEXT PRIMARY KEY NOT NULL,
    created_at TEXT NOT NULL,
    former_uid TEXT NOT NULL,
    former_units INTEGER NOT NULL CHECK (typeof(former_units) = 'integer'),
    file_order TEXT NOT NULL CHECK (json_type(file_order) = 'array'),
    certificate TEXT CHECK (certificate IS NULL OR json_type(certificate) = 'object'),
    closed TEXT NOT NULL CHECK (json_type(closed) = 'array')
);

CREATE TABLE carryovers (
    uid TEXT PRIMARY KEY NOT NULL,
    study TEXT NOT NULL,
    answers INTEGER NOT NULL CHECK (typeof(answers) = 'integer'),
    certificate TEXT CHECK (certificate IS NULL OR json_type(certificate) = 'object'),
    attempts TEXT NOT NULL CHECK (json_type(attempts) = 'array')
);
