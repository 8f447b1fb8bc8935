-- A labelling gains a random value, and loses the version of its learner, since all studies now use today's.
CREATE TABLE new_labelling (
    uid TEXT PRIMARY KEY NOT NULL,
    task TEXT NOT NULL,
    file TEXT NOT NULL,
    format TEXT NOT NULL,
    units INTEGER NOT NULL CHECK (typeof(units) = 'integer' AND units > 0),
    textless INTEGER NOT NULL CHECK (typeof(textless) = 'integer'),
    label_ids TEXT CHECK (label_ids IS NULL OR json_type(label_ids) = 'array'),
    taggers TEXT NOT NULL CHECK (json_type(taggers) = 'object'),
    audit INTEGER NOT NULL CHECK (audit IN (0, 1)),
    has_confidences INTEGER NOT NULL CHECK (has_confidences IN (0, 1)),
    several INTEGER NOT NULL CHECK (several IN (0, 1)),
    error TEXT NOT NULL,
    find TEXT NOT NULL,
    recall TEXT NOT NULL,
    overlap INTEGER NOT NULL CHECK (overlap IN (1, 2)),
    suggest INTEGER NOT NULL CHECK (suggest IN (0, 1)),
    tune INTEGER NOT NULL CHECK (tune IN (0, 1)),
    show TEXT NOT NULL CHECK (json_type(show) = 'array'),
    attempt INTEGER NOT NULL CHECK (typeof(attempt) = 'integer' AND attempt > 0),
    random_value TEXT NOT NULL,  -- Every sample is derived from it. It is '' if the user chose a seed instead.
    created_at TEXT NOT NULL
);
INSERT INTO new_labelling
SELECT uid, task, file, format, units, textless, label_ids, taggers, audit, has_confidences, several, error, find,
       recall, overlap, suggest, tune, show, attempt, lower(hex(randomblob(16))), created_at
FROM labelling;
DROP TABLE labelling;
ALTER TABLE new_labelling RENAME TO labelling;
CREATE UNIQUE INDEX only_one_labelling ON labelling (units > 0);
CREATE TRIGGER new_terms_outdate_waiting AFTER UPDATE ON labelling BEGIN DELETE FROM waiting_is_current; END;

-- Every study's encoder now reads texts in the same way.
DELETE FROM settings WHERE name = 'text_preparation';

-- Formats 3 and 4 stored no range for the work.
UPDATE batches SET work_range = json_array(expected_work, expected_work) WHERE work_range IS NULL;
UPDATE freezes SET work_range = json_array(expected_work, expected_work) WHERE work_range IS NULL;

-- `seed` is the sample's own. This is the user's seed that it follows from, or '' if it follows from the random value.
ALTER TABLE freezes ADD COLUMN chosen_seed TEXT NOT NULL DEFAULT '';
UPDATE freezes SET chosen_seed = seed;

-- Whether the sample tests the answers from before a label was added. Older formats did so only with two opinions.
ALTER TABLE freezes ADD COLUMN tests_earlier_answers INTEGER NOT NULL DEFAULT 1 CHECK (tests_earlier_answers IN (0, 1));
UPDATE freezes SET tests_earlier_answers = (overlap = 2);

-- Why a sample certifies nothing, or ''. And what its certificate's reader must know besides, or ''.
ALTER TABLE freezes ADD COLUMN withdrawn TEXT NOT NULL DEFAULT '';
ALTER TABLE freezes ADD COLUMN caution TEXT NOT NULL DEFAULT '';

-- The sample was drawn during a simulation, and a restore has since taken the simulated answers out.
ALTER TABLE freezes ADD COLUMN rehearsal INTEGER NOT NULL DEFAULT 0 CHECK (rehearsal IN (0, 1));

-- Older formats showed the model's entities unless the user said otherwise, so one key made them a person's answer.
UPDATE labelling SET suggest = 0 WHERE task = 'entities';

-- Every round has its own mode and marks. One from before format 4 followed the study's settings.
CREATE TABLE new_rounds (
    number INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    frozen_calibration TEXT REFERENCES calibrations (uid),
    mode TEXT NOT NULL,
    hide_models INTEGER NOT NULL CHECK (hide_models IN (0, 1)),
    locked INTEGER NOT NULL DEFAULT 0 CHECK (locked IN (0, 1)),
    trial TEXT CHECK (trial IS NULL OR json_type(trial) = 'object'),
    models TEXT NOT NULL CHECK (json_type(models) = 'array'),
    created_at TEXT NOT NULL
);
INSERT INTO new_rounds
SELECT number, uid, task, frozen_calibration,
       coalesce(mode, (SELECT json_extract(value, '$') FROM settings WHERE name = 'mode'), 'mark'),
       coalesce(hide_models, (SELECT json_extract(value, '$') FROM settings WHERE name = 'hide_models'), 0),
       locked, trial, '[]', created_at
FROM rounds;
DROP TABLE rounds;
ALTER TABLE new_rounds RENAME TO rounds;

-- A round keeps the models that it was prepared with. An older one has those on screen, unless it is frozen.
UPDATE rounds SET models = (
    SELECT json_group_array(uid) FROM models AS shown
    WHERE shown.task = rounds.task AND on_screen AND shown.uid = (
        SELECT uid FROM models WHERE task = shown.task AND name = shown.name ORDER BY adopted_at DESC, number DESC)
);
UPDATE rounds SET models = (
    SELECT json_group_array(model) FROM calibration_scores JOIN models ON models.uid = model
    WHERE calibration = frozen_calibration AND name IN (
        SELECT value FROM items, json_each(items.suppliers) WHERE items.round = rounds.uid)
) WHERE frozen_calibration NOT NULL;

-- A switch that came with other models, or with a new round, leaves the rounds before it as they were.
ALTER TABLE activations ADD COLUMN for_later_rounds INTEGER NOT NULL DEFAULT 0 CHECK (for_later_rounds IN (0, 1));

-- A merge could store a former name that is someone's present one, which kept that person from the screen.
DELETE FROM aliases
WHERE alias = annotator OR alias IN (SELECT annotator FROM judgments UNION SELECT annotator FROM verdicts);

-- A calibration lists the study's items and judgments that it rests on. The number of a deleted one is not used again.
CREATE TABLE new_calibrations (
    version INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,
    target TEXT NOT NULL,
    source TEXT NOT NULL,
    provisional INTEGER NOT NULL CHECK (provisional IN (0, 1)),
    crowd INTEGER NOT NULL CHECK (crowd IN (0, 1)),
    created_at TEXT NOT NULL,
    text_source TEXT,
    originals INTEGER NOT NULL CHECK (originals IN (0, 1)),
    none_unrecorded INTEGER NOT NULL CHECK (none_unrecorded IN (0, 1)),
    item_ids TEXT NOT NULL CHECK (json_type(item_ids) = 'array'),
    judgment_ids TEXT NOT NULL CHECK (json_type(judgment_ids) = 'array')
);
INSERT INTO new_calibrations
SELECT version, uid, task, target, source, provisional, crowd, created_at, text_source, originals, none_unrecorded,
       '[]', '[]'
FROM calibrations;
DROP TABLE calibrations;
ALTER TABLE new_calibrations RENAME TO calibrations;

-- Older formats did not record them, so they are worked out from what the study had at the time.
-- A task's first calibration is stored a moment before its first round.
CREATE TEMP TABLE could_have_used AS
SELECT calibrations.uid AS calibration, items.uid AS item, judgments.uid AS judgment,
       ifnull((SELECT holds FROM retirements WHERE item = items.uid AND created_at <= calibrations.created_at
               ORDER BY created_at DESC), 0)
       OR ifnull((SELECT holds FROM exclusions
                  WHERE annotator = judgments.annotator AND created_at <= calibrations.created_at
                  ORDER BY created_at DESC), 0) AS left_out
FROM calibrations
JOIN items ON items.task = calibrations.task AND role = 'calibration'
     AND items.source = ifnull(text_source, items.source)
JOIN rounds ON rounds.uid = items.round
LEFT JOIN judgments ON target != 'original' AND judgments.item = items.uid AND NOT informed AND NOT surplus
     AND judgments.created_at <= calibrations.created_at AND (text_source IS NULL OR (annotator = '(crowd)') = crowd)
WHERE calibrations.source = 'study' AND CASE target
    WHEN 'original' THEN original NOT NULL
         AND julianday(rounds.created_at, '-1 second') <= julianday(calibrations.created_at)
    ELSE judgments.uid NOT NULL END;

-- A merge can bring an exclusion that is dated before a calibration that knew nothing of it.
-- Such a calibration has more items than the others could have given it.
DELETE FROM could_have_used WHERE left_out AND calibration IN (
    SELECT calibration FROM could_have_used AS own GROUP BY calibration
    HAVING count(DISTINCT iif(left_out, NULL, item)) >= (
        SELECT max(items) FROM calibration_scores WHERE calibration = own.calibration)
);
UPDATE calibrations SET
    item_ids = (SELECT json_group_array(DISTINCT item) FROM could_have_used WHERE calibration = calibrations.uid),
    judgment_ids = (
        SELECT json_group_array(judgment) FROM could_have_used
        WHERE calibration = calibrations.uid AND judgment NOT NULL
    );
DROP TABLE could_have_used;
