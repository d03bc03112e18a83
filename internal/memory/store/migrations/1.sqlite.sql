CREATE VIRTUAL TABLE problem_search USING fts5 (tenant UNINDEXED, problem UNINDEXED, terms, tokenize = 'ascii');
INSERT INTO problem_search (problem_search, rank) VALUES ('secure-delete', 1);
