CREATE TABLE problem_search (
  tenant TEXT NOT NULL, problem TEXT NOT NULL, terms TEXT NOT NULL,
  document TSVECTOR GENERATED ALWAYS AS (to_tsvector('simple', terms)) STORED,
  PRIMARY KEY (tenant, problem)
);
CREATE INDEX problem_search_by_term ON problem_search USING GIN (document);
