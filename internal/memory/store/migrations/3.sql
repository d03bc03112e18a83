-- The settings of each processor that bear on what others write, as JSON lists.
CREATE TABLE processors (id TEXT PRIMARY KEY, metadata_keys TEXT NOT NULL, mask TEXT NOT NULL);
