-- With no rowid, the counts of some days lie together and are read without a look-up for each.
ALTER TABLE run_counts RENAME TO old_counts;
CREATE TABLE run_counts (
  tenant TEXT NOT NULL, day BIGINT NOT NULL, agent TEXT NOT NULL, version TEXT NOT NULL,
  outcome TEXT NOT NULL, problem TEXT NOT NULL, runs BIGINT NOT NULL,
  PRIMARY KEY (tenant, day, agent, version, outcome, problem)
) WITHOUT ROWID;
INSERT INTO run_counts SELECT * FROM old_counts;
DROP TABLE old_counts;
CREATE INDEX run_counts_by_agent ON run_counts (tenant, agent, day);
CREATE INDEX run_counts_by_problem ON run_counts (tenant, problem, day) WHERE problem <> '';
