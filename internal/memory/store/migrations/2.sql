-- The steps of recent runs as key sets, for landscapes. A run's outcome is in runs, where it can be corrected.
CREATE TABLE run_keys (
  tenant TEXT NOT NULL, trace_id TEXT NOT NULL,
  service TEXT NOT NULL, task TEXT NOT NULL, encoding TEXT NOT NULL, steps INTEGER NOT NULL,
  conversation TEXT NOT NULL, received BIGINT NOT NULL, record TEXT NOT NULL,
  PRIMARY KEY (tenant, trace_id)
);

CREATE TABLE warnings (
  tenant TEXT NOT NULL, trace_id TEXT NOT NULL, step INTEGER NOT NULL,
  conversation TEXT NOT NULL, received BIGINT NOT NULL, warning TEXT NOT NULL,
  PRIMARY KEY (tenant, trace_id, step)
);
CREATE INDEX warnings_by_age ON warnings (received);

-- The latest replay of each fix, for each problem and agent.
CREATE TABLE replays (
  tenant TEXT NOT NULL, id TEXT NOT NULL, problem TEXT NOT NULL, agent TEXT NOT NULL,
  fix TEXT NOT NULL, kind TEXT NOT NULL, outcome TEXT NOT NULL, notes TEXT NOT NULL, at BIGINT NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX replays_by_problem ON replays (tenant, problem);
