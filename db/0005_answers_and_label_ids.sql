-- A label's id is the name that it first had, so every label that an older format stored is already an id.
-- The setting `labels` keeps the list that a study began with, and these changes follow in their order.
CREATE TABLE label_changes (
    uid TEXT PRIMARY KEY NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    value TEXT NOT NULL,
    created_at TEXT NOT NULL,
    evidence BLOB  -- for an added label, the model's log odds on each row of the corpus
);

-- A note on a corpus's unit, by its number, or on a round's item, by its uid. Each person's latest stands.
CREATE TABLE notes (
    uid TEXT PRIMARY KEY NOT NULL,
    subject TEXT NOT NULL,
    annotator TEXT NOT NULL,
    text TEXT NOT NULL,
    created_at TEXT NOT NULL
);
CREATE INDEX notes_by_subject ON notes (subject);

-- How often a calibration's items of each difficulty met its claim, and the thresholds of groups calibrated apart.
ALTER TABLE calibration_scores ADD COLUMN held TEXT CHECK (held IS NULL OR json_type(held) = 'object');
ALTER TABLE calibration_scores ADD COLUMN groups TEXT CHECK (groups IS NULL OR json_type(groups) = 'object');

-- A row that looks just like an earlier one, and shares its opinions. Older formats asked about each row by itself.
CREATE TABLE repeats (unit INTEGER PRIMARY KEY, first INTEGER NOT NULL CHECK (first < unit));
CREATE INDEX repeats_by_first ON repeats (first);

-- Someone saw their colleagues' answers about a unit in a review, and so can no longer give a blind one.
CREATE TABLE glimpses (unit INTEGER NOT NULL, annotator TEXT NOT NULL, PRIMARY KEY (unit, annotator));

-- The items that someone is asked about again, since the labels have changed. It is not exported.
CREATE TABLE second_looks (item TEXT NOT NULL, annotator TEXT NOT NULL, PRIMARY KEY (annotator, item));

-- The columns that are shown beside each row's text.
ALTER TABLE labelling ADD COLUMN show TEXT NOT NULL DEFAULT '[]' CHECK (json_type(show) = 'array');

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

-- The terms of the present attempt. Older formats had one opinion, showed suggestions, and let a freeze set the bound.
ALTER TABLE labelling ADD COLUMN overlap INTEGER NOT NULL DEFAULT 1 CHECK (overlap IN (1, 2));
ALTER TABLE labelling ADD COLUMN suggest INTEGER NOT NULL DEFAULT 1 CHECK (suggest IN (0, 1));
ALTER TABLE labelling ADD COLUMN attempt INTEGER NOT NULL DEFAULT 1 CHECK (typeof(attempt) = 'integer' AND attempt > 0);
UPDATE labelling SET error = coalesce((SELECT error FROM freezes ORDER BY rowid LIMIT 1), error);

-- The version of the learner's settings. A study keeps the one that it began with, so an upgrade changes no label.
ALTER TABLE labelling ADD COLUMN learner INTEGER NOT NULL DEFAULT 1 CHECK (learner IN (1, 2));

-- The rows of its table that have no text. They are no units, and are kept only for the export.
ALTER TABLE labelling ADD COLUMN textless INTEGER NOT NULL DEFAULT 0 CHECK (typeof(textless) = 'integer');

-- Whether a row may have several labels, and whether the audited file says how sure it is of each.
ALTER TABLE labelling ADD COLUMN several INTEGER NOT NULL DEFAULT 0 CHECK (several IN (0, 1));
ALTER TABLE labelling ADD COLUMN has_confidences INTEGER NOT NULL DEFAULT 0 CHECK (has_confidences IN (0, 1));

-- The id of a label that is sought, or '', and the share of its rows that must be found.
ALTER TABLE labelling ADD COLUMN find TEXT NOT NULL DEFAULT '';
ALTER TABLE labelling ADD COLUMN recall TEXT NOT NULL DEFAULT '19/20';
ALTER TABLE freezes ADD COLUMN find TEXT NOT NULL DEFAULT '';
ALTER TABLE freezes ADD COLUMN recall TEXT NOT NULL DEFAULT '19/20';

-- Whether the encoder is fine-tuned as answers come.
ALTER TABLE labelling ADD COLUMN tune INTEGER NOT NULL DEFAULT 0 CHECK (tune IN (0, 1));

-- A fine-tuned encoder's score for each row and label. It learned from `units`, when `answers` rows had a label.
CREATE TABLE tunings (
    uid TEXT PRIMARY KEY NOT NULL,
    answers INTEGER NOT NULL CHECK (typeof(answers) = 'integer'),
    units BLOB NOT NULL,
    label_ids TEXT NOT NULL CHECK (json_type(label_ids) = 'array'),
    scores BLOB NOT NULL
);
-- The uid of the one that a step used, or ''.
ALTER TABLE batches ADD COLUMN tuning TEXT NOT NULL DEFAULT '';
ALTER TABLE freezes ADD COLUMN tuning TEXT NOT NULL DEFAULT '';
-- The process that is fine-tuning now.
CREATE TABLE tuners (holder TEXT NOT NULL, held_at REAL NOT NULL, share_read REAL NOT NULL DEFAULT 0);

-- How far a learner has come with a table that the model has still to read.
ALTER TABLE learners ADD COLUMN share_read REAL NOT NULL DEFAULT 0;

-- How a batch's units were chosen, and the range around the work that a step expects. Older formats had no range.
ALTER TABLE batches ADD COLUMN kind TEXT NOT NULL DEFAULT 'doubtful';
ALTER TABLE batches ADD COLUMN work_range TEXT CHECK (work_range IS NULL OR json_array_length(work_range) = 2);
ALTER TABLE freezes ADD COLUMN work_range TEXT CHECK (work_range IS NULL OR json_array_length(work_range) = 2);

-- What the certificate says of each sample. `program` is the version of cp-tui that drew it.
ALTER TABLE freezes ADD COLUMN program TEXT NOT NULL DEFAULT '0.2.0';
ALTER TABLE freezes ADD COLUMN overlap INTEGER NOT NULL DEFAULT 1 CHECK (overlap IN (1, 2));
ALTER TABLE freezes ADD COLUMN attempt INTEGER NOT NULL DEFAULT 1 CHECK (typeof(attempt) = 'integer');
ALTER TABLE freezes ADD COLUMN seed TEXT NOT NULL DEFAULT '0';
UPDATE freezes SET seed = coalesce((SELECT value FROM settings WHERE name = 'seed'), seed);

-- With two opinions, the units whose frozen label was a person's.
ALTER TABLE freezes ADD COLUMN from_people TEXT NOT NULL DEFAULT '[]' CHECK (json_type(from_people) = 'array');

-- Each place where a complete sample has put the cut. The earliest stands.
CREATE TABLE cuts (
    freeze TEXT NOT NULL REFERENCES freezes (uid),
    place INTEGER NOT NULL CHECK (typeof(place) = 'integer' AND place >= 0),
    PRIMARY KEY (freeze, place)
);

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
    created_at TEXT NOT NULL,
    suggested INTEGER NOT NULL CHECK (suggested IN (0, 1)),  -- The model's choice was in view.
    additions INTEGER NOT NULL DEFAULT 0 CHECK (typeof(additions) = 'integer'),  -- of labels, by that time
    set_aside INTEGER NOT NULL DEFAULT 0 CHECK (set_aside IN (0, 1))  -- It was given under someone's second name.
);
INSERT INTO new_verdicts
SELECT uid, unit, annotator, iif(label IS NULL, '{"flagged":false}', json_object('label', label)),
       stage, edit, offered, seconds, created_at, stage != 'sampling', 0, 0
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

-- `waiting` and `barred` follow from the steps and the opinions. They hold only while `waiting_is_current` has a row.
DELETE FROM waiting;
ALTER TABLE waiting ADD COLUMN needs INTEGER NOT NULL DEFAULT 1;  -- opinions, or 0 if it is only on offer
CREATE TABLE barred (unit INTEGER NOT NULL, annotator TEXT NOT NULL, PRIMARY KEY (unit, annotator)) WITHOUT ROWID;
CREATE TABLE waiting_is_current (stage TEXT NOT NULL, needs INTEGER NOT NULL);
CREATE TRIGGER a_verdict_outdates_waiting AFTER INSERT ON verdicts BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER a_renaming_outdates_waiting AFTER UPDATE ON verdicts BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER an_erasure_outdates_waiting AFTER DELETE ON verdicts BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER an_exclusion_outdates_waiting AFTER INSERT ON exclusions BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER a_batch_outdates_waiting AFTER INSERT ON batches BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER a_freeze_outdates_waiting AFTER INSERT ON freezes BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER a_cut_outdates_waiting AFTER INSERT ON cuts BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER new_terms_outdate_waiting AFTER UPDATE ON labelling BEGIN DELETE FROM waiting_is_current; END;
CREATE TRIGGER new_labels_outdate_waiting AFTER INSERT ON label_changes
BEGIN DELETE FROM waiting_is_current; END;
