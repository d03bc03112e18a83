-- The settings of each processor that bear on what others write, as JSON lists.
CREATE TABLE processors (id TEXT PRIMARY KEY, metadata_keys TEXT NOT NULL, mask TEXT NOT NULL);

-- Insights reads the attempts with an outcome in order, and from this alone.
CREATE INDEX attempts_in_order ON attempts (tenant, at, id, problem, agent, fix, advised, outcome, minutes) WHERE outcome <> 'unknown';
-- Every page asks whether there is one.
CREATE INDEX incidents_synthetic ON incidents (tenant) WHERE source = 'synthetic';
