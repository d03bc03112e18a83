package store

import (
	"strings"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
)

const problemColumns = "id, category, summary, wording, runs, first_seen, last_seen, muted_until"

func problemFields(p *entity.Problem) []any {
	return []any{&p.ID, &p.Category, &p.Summary, &p.Wording, &p.Runs, &p.FirstSeen, &p.LastSeen, &p.MutedUntil}
}

var putProblem = upsert("problems", problemColumns)

// PutProblem writes a problem. Its agents follow from its incidents.
func (s Scope) PutProblem(p *entity.Problem) { s.exec(putProblem, problemFields(p)...) }

// Problem finds a problem, without its agents.
func (s Scope) Problem(id string) (entity.Problem, bool) {
	return Row(s, problemFields, `SELECT `+problemColumns+` FROM problems WHERE tenant = $1 AND id = $2`, id)
}

// ProblemsByID finds problems, without their agents.
func (s Scope) ProblemsByID(ids []string) map[string]entity.Problem {
	found := map[string]entity.Problem{}
	if len(ids) == 0 {
		return found
	}
	for _, p := range Rows(s, problemFields, `SELECT `+problemColumns+` FROM problems WHERE tenant = $1 AND id `+s.In(2), ids) {
		found[p.ID] = p
	}
	return found
}

// ProblemFilter selects a page of problems. Empty fields select all.
type ProblemFilter struct {
	Agent, Category string
	Since           time.Time
	Limit, Offset   int
}

// Problems lists problems, the latest first, without their agents.
func (s Scope) Problems(f ProblemFilter) []entity.Problem {
	return Rows(s, problemFields, `SELECT `+problemColumns+` FROM problems
		WHERE tenant = $1 AND last_seen >= $2 AND ($3 = '' OR category = $3)
		AND ($4 = '' OR id IN (SELECT problem FROM incidents WHERE tenant = $1 AND agent = $4))
		ORDER BY last_seen DESC, id LIMIT $5 OFFSET $6`, f.Since, f.Category, f.Agent, f.Limit, f.Offset)
}

// AgentsWith lists the agents that have had a problem, the latest first.
func (s Scope) AgentsWith(problem string) []string {
	return append([]string{}, s.AgentsWithEach(problem)[problem]...)
}

// AgentsWithEach is AgentsWith for several problems.
func (s Scope) AgentsWithEach(problems ...string) map[string][]string {
	agents := map[string][]string{}
	// Grouped by the bare column, SQLite would read the whole tenant through the index that is in that order.
	for _, row := range Rows(s, func(r *[2]string) []any { return []any{&r[0], &r[1]} }, `SELECT problem, agent || '' AS who FROM incidents
		WHERE tenant = $1 AND problem `+s.In(2)+` GROUP BY problem, who ORDER BY MAX(last_seen) DESC, who`, problems) {
		agents[row[0]] = append(agents[row[0]], row[1])
	}
	return agents
}

// DropIfEmpty deletes an incident from traffic that has neither runs nor attempts, and its problem if it was the last.
func (s Scope) DropIfEmpty(incident *entity.Incident) {
	if s.change(`DELETE FROM incidents WHERE tenant = $1 AND id = $2 AND runs = 0 AND source = $3
		AND NOT EXISTS (SELECT 1 FROM attempts WHERE tenant = $1 AND incident = $2)`, incident.ID, entity.FromTraffic) == 0 {
		return
	}
	s.Advance()
	if s.change(`DELETE FROM problems WHERE tenant = $1 AND id = $2 AND muted_until = 0
		AND NOT EXISTS (SELECT 1 FROM incidents WHERE tenant = $1 AND problem = $2)`, incident.Problem) == 0 {
		return
	}
	for _, table := range []string{"problem_search", "embeddings", "advice", "events", "replays"} {
		s.exec(`DELETE FROM `+table+` WHERE tenant = $1 AND problem = $2`, incident.Problem)
	}
}

// Index makes a new problem searchable.
func (s Scope) Index(problem string, terms []string) {
	s.exec(`INSERT INTO problem_search (tenant, problem, terms) VALUES ($1, $2, $3)`, problem, strings.Join(terms, " "))
}

// Search asks the full-text index for the problems that have one of the symptoms and one of the words.
type Search struct {
	Symptoms, Words []string
	// WithOutcome keeps the problems on which something has been tried with a known outcome, on Agent if that is set.
	WithOutcome bool
	Agent       string
	Limit       int
}

// Hit is a problem that a search found.
type Hit struct {
	Problem string
	// Terms are separated by spaces.
	Terms string
}

// Search returns the best matches first.
func (s Scope) Search(search Search) []Hit {
	d := s.tx.dialect
	query := `SELECT problem, terms FROM problem_search WHERE ` + d.matches + ` AND tenant = $1`
	args := []any{d.query(search.Symptoms, search.Words), search.Limit}
	switch {
	case search.Agent != "":
		query += ` AND problem IN (SELECT problem FROM incidents WHERE tenant = $1 AND agent = $4 AND outcome_at > 0)`
		args = append(args, search.Agent)
	case search.WithOutcome:
		query += ` AND EXISTS (SELECT 1 FROM incidents i WHERE i.tenant = $1 AND i.problem = problem_search.problem AND i.outcome_at > 0)`
	}
	return Rows(s, func(h *Hit) []any { return []any{&h.Problem, &h.Terms} }, query+` ORDER BY `+d.byRank+`, problem LIMIT $3`, args...)
}
