-- An item may have the text around it, its place in a corpus, and its rows as people write them.

ALTER TABLE items ADD COLUMN context TEXT CHECK (context IS NULL OR json_type(context) = 'object');
ALTER TABLE items ADD COLUMN document TEXT;
ALTER TABLE items ADD COLUMN place INTEGER CHECK (typeof(place) IN ('integer', 'null'));
ALTER TABLE items ADD COLUMN spellings TEXT NOT NULL DEFAULT '{}' CHECK (json_type(spellings) = 'object');
