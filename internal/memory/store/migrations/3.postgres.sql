CREATE INDEX run_counts_by_problem ON run_counts (tenant, problem, day) WHERE problem <> '';
