-- A label's id is the name that it first had, so every label that an older format stored is already an id.
-- The setting `labels` keeps the list that a study began with, and the latest change to each label stands.
CREATE TABLE label_changes (
    uid TEXT PRIMARY KEY NOT NULL,
    label TEXT NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    created_at TEXT NOT NULL
);

-- Packed arrays number their labels, and now say which id each number stands for.
-- NULL, from an older format, means the fixed list of a task that comes with cp-tui.
ALTER TABLE labelling ADD COLUMN label_ids TEXT CHECK (label_ids IS NULL OR json_type(label_ids) = 'array');
ALTER TABLE batches ADD COLUMN label_ids TEXT CHECK (label_ids IS NULL OR json_type(label_ids) = 'array');
ALTER TABLE freezes ADD COLUMN label_ids TEXT CHECK (label_ids IS NULL OR json_type(label_ids) = 'array');
UPDATE labelling SET label_ids = (
    SELECT json_group_array(json_extract(value, '$[0]'))
    FROM json_each((SELECT value FROM settings WHERE name = 'labels'))
) WHERE task = 'labels';
UPDATE batches SET label_ids = (SELECT label_ids FROM labelling);
UPDATE freezes SET label_ids = (SELECT label_ids FROM labelling);

ALTER TABLE labelling ADD COLUMN format TEXT NOT NULL DEFAULT 'conllu_file';
UPDATE labelling SET format = 'table' WHERE task = 'labels';

-- The version of cp-tui that drew the sample, which the certificate names.
ALTER TABLE freezes ADD COLUMN program TEXT NOT NULL DEFAULT '0.2.0';

-- Each row is an opinion, and a unit may have any number. One from `review` has that as its stage.
CREATE TABLE new_verdicts (
    uid TEXT PRIMARY KEY NOT NULL,
    unit INTEGER NOT NULL CHECK (typeof(unit) = 'integer'),
    annotator TEXT NOT NULL,
    answer TEXT NOT NULL CHECK (json_type(answer) = 'object'),
    stage TEXT NOT NULL,
    edit INTEGER NOT NULL CHECK (edit IN (0, 1)),
    offered TEXT NOT NULL CHECK (json_type(offered) = 'object'),
    seconds REAL CHECK (typeof(seconds) IN ('real', 'null')),
    created_at TEXT NOT NULL
);
INSERT INTO new_verdicts
SELECT uid, unit, annotator, iif(label IS NULL, '{"flagged":false}', json_object('label', label)),
       stage, edit, offered, seconds, created_at
FROM verdicts ORDER BY rowid;
DROP TABLE verdicts;
ALTER TABLE new_verdicts RENAME TO verdicts;
CREATE INDEX verdicts_by_unit ON verdicts (unit);
CREATE INDEX verdicts_by_annotator ON verdicts (annotator, edit);
CREATE INDEX verdicts_by_time ON verdicts (created_at);
CREATE TRIGGER verdicts_are_never_changed BEFORE UPDATE ON verdicts
BEGIN SELECT RAISE(ABORT, 'verdicts are appended, never changed'); END;
CREATE TRIGGER verdicts_are_never_deleted BEFORE DELETE ON verdicts
BEGIN SELECT RAISE(ABORT, 'verdicts are appended, never deleted'); END;

-- `waiting` follows from the steps and the opinions. It may be trusted only while this table has a row.
CREATE TABLE waiting_is_current (since TEXT NOT NULL);
CREATE TRIGGER a_verdict_outdates_waiting AFTER INSERT ON verdicts BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER a_renaming_outdates_waiting AFTER UPDATE ON verdicts BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER an_erasure_outdates_waiting AFTER DELETE ON verdicts BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER an_exclusion_outdates_waiting AFTER INSERT ON exclusions BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER a_batch_outdates_waiting AFTER INSERT ON batches BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER a_freeze_outdates_waiting AFTER INSERT ON freezes BEGIN DELETE FROM waiting_is_current; END;
