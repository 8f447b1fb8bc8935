-- The value from which every sample of a labelling is derived, or '' if the user chose a seed instead.
ALTER TABLE labelling ADD COLUMN random_value TEXT NOT NULL DEFAULT '';
UPDATE labelling SET random_value = lower(hex(randomblob(16)));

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
