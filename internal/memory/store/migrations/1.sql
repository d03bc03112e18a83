-- Times are milliseconds since 1970 in UTC, and 0 means none.

CREATE TABLE agents (
  tenant TEXT NOT NULL, id TEXT NOT NULL,
  service TEXT NOT NULL, name TEXT NOT NULL, environment TEXT NOT NULL,
  PRIMARY KEY (tenant, id)
);

CREATE TABLE versions (
  tenant TEXT NOT NULL, agent TEXT NOT NULL, version TEXT NOT NULL, first_seen BIGINT NOT NULL,
  PRIMARY KEY (tenant, agent, version)
);

CREATE TABLE problems (
  tenant TEXT NOT NULL, id TEXT NOT NULL,
  category TEXT NOT NULL, summary TEXT NOT NULL, wording TEXT NOT NULL,
  runs BIGINT NOT NULL, first_seen BIGINT NOT NULL, last_seen BIGINT NOT NULL, muted_until BIGINT NOT NULL,
  -- A random mark while the advice is out of date, and whether that of related problems is too.
  stale BIGINT NOT NULL DEFAULT 0, spreads BOOLEAN NOT NULL DEFAULT FALSE,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX problems_by_time ON problems (tenant, last_seen);
CREATE INDEX problems_stale ON problems (stale) WHERE stale > 0;

-- Derived. Collectors keep their snapshots current by reading the rows whose sequence is new to them.
CREATE TABLE advice (
  tenant TEXT NOT NULL, problem TEXT NOT NULL, by_agent TEXT NOT NULL, sequence BIGINT NOT NULL,
  PRIMARY KEY (tenant, problem)
);
CREATE INDEX advice_by_sequence ON advice (sequence);
CREATE TABLE advice_sequence (latest BIGINT NOT NULL);
INSERT INTO advice_sequence VALUES (0);

-- Derived. A vector is little-endian float32s.
CREATE TABLE embeddings (
  tenant TEXT NOT NULL, problem TEXT NOT NULL, model TEXT NOT NULL, vector BYTEA NOT NULL,
  PRIMARY KEY (tenant, problem, model)
);

CREATE TABLE incidents (
  tenant TEXT NOT NULL, id TEXT NOT NULL,
  problem TEXT NOT NULL, agent TEXT NOT NULL, source TEXT NOT NULL,
  runs BIGINT NOT NULL, first_seen BIGINT NOT NULL, last_seen BIGINT NOT NULL,
  resolved_at BIGINT NOT NULL, fixed_in TEXT NOT NULL, reopened BIGINT NOT NULL, follows TEXT NOT NULL, outcome_at BIGINT NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX incidents_by_problem ON incidents (tenant, problem, outcome_at, agent);
CREATE INDEX incidents_by_agent ON incidents (tenant, agent, problem, outcome_at);

CREATE TABLE attempts (
  tenant TEXT NOT NULL, id TEXT NOT NULL,
  incident TEXT NOT NULL, problem TEXT NOT NULL, agent TEXT NOT NULL,
  fix TEXT NOT NULL, kind TEXT NOT NULL, outcome TEXT NOT NULL, cause TEXT NOT NULL, notes TEXT NOT NULL,
  minutes DOUBLE PRECISION NOT NULL, version TEXT NOT NULL, at BIGINT NOT NULL,
  observed BOOLEAN NOT NULL, observation TEXT NOT NULL, overruled BOOLEAN NOT NULL, advised TEXT NOT NULL,
  idempotency_key TEXT NOT NULL, digest TEXT NOT NULL, fix_key TEXT NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE UNIQUE INDEX attempts_by_key ON attempts (tenant, idempotency_key) WHERE idempotency_key <> '';
CREATE INDEX attempts_by_incident ON attempts (tenant, incident);
CREATE INDEX attempts_by_problem ON attempts (tenant, problem, agent);
CREATE INDEX attempts_with_version ON attempts (at) WHERE version <> '';

CREATE TABLE runs (
  tenant TEXT NOT NULL, trace_id TEXT NOT NULL,
  revision BIGINT NOT NULL, partial BOOLEAN NOT NULL, agent TEXT NOT NULL, version TEXT NOT NULL, at BIGINT NOT NULL,
  outcome TEXT NOT NULL, problem TEXT NOT NULL, incident TEXT NOT NULL, corrected BOOLEAN NOT NULL,
  diagnosis TEXT NOT NULL, conversation TEXT NOT NULL, received BIGINT NOT NULL,
  PRIMARY KEY (tenant, trace_id)
);
CREATE INDEX runs_by_age ON runs (received);
CREATE INDEX runs_with_diagnosis ON runs (received) WHERE diagnosis <> '';
CREATE INDEX runs_by_problem ON runs (tenant, problem, at) WHERE problem <> '';
CREATE INDEX runs_by_conversation ON runs (tenant, conversation) WHERE conversation <> '';

-- Counts outlive their runs. A day is the time of its midnight in UTC.
CREATE TABLE run_counts (
  tenant TEXT NOT NULL, day BIGINT NOT NULL, agent TEXT NOT NULL, version TEXT NOT NULL,
  outcome TEXT NOT NULL, problem TEXT NOT NULL, runs BIGINT NOT NULL,
  PRIMARY KEY (tenant, day, agent, version, outcome, problem)
);
CREATE INDEX run_counts_by_agent ON run_counts (tenant, agent, day);

CREATE TABLE examples (
  tenant TEXT NOT NULL, trace_id TEXT NOT NULL,
  problem TEXT NOT NULL, incident TEXT NOT NULL, agent TEXT NOT NULL, at BIGINT NOT NULL,
  conversation TEXT NOT NULL, received BIGINT NOT NULL, verdict TEXT NOT NULL, run_view TEXT NOT NULL,
  PRIMARY KEY (tenant, trace_id)
);
CREATE INDEX examples_by_problem ON examples (tenant, problem, at);
CREATE INDEX examples_by_incident ON examples (tenant, incident, at);
CREATE INDEX examples_by_age ON examples (received);

CREATE TABLE corrections (
  tenant TEXT NOT NULL, trace_id TEXT NOT NULL,
  failed BOOLEAN NOT NULL, causes TEXT NOT NULL, category TEXT NOT NULL, notes TEXT NOT NULL, at BIGINT NOT NULL, conversation TEXT NOT NULL,
  PRIMARY KEY (tenant, trace_id)
);

CREATE TABLE events (
  tenant TEXT NOT NULL, at BIGINT NOT NULL, kind TEXT NOT NULL,
  problem TEXT NOT NULL, agent TEXT NOT NULL, incident TEXT NOT NULL, fix TEXT NOT NULL, was TEXT NOT NULL, became TEXT NOT NULL
);
CREATE INDEX events_by_time ON events (tenant, at);

-- Traces and conversations that were erased lately, so that a late revision does not bring them back.
CREATE TABLE erasures (
  tenant TEXT NOT NULL, subject TEXT NOT NULL, at BIGINT NOT NULL,
  PRIMARY KEY (tenant, subject)
);
