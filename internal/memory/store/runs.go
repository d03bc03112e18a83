package store

import (
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/verdict"
)

const runColumns = "trace_id, revision, partial, agent, version, at, outcome, problem, incident, corrected, diagnosis, conversation, received"

func runFields(r *entity.Run) []any {
	return []any{
		&r.TraceID, &r.Revision, &r.Partial, &r.Agent, &r.Version, &r.Time, &r.Outcome, &r.Problem, &r.Incident, &r.Corrected,
		asJSON{&r.Diagnosis},
		&r.Conversation, &r.Received,
	}
}

const selectRuns = `SELECT ` + runColumns + ` FROM runs WHERE tenant = $1 `

var putRun = upsert("runs", runColumns)

// PutRun writes a run.
func (s Scope) PutRun(r *entity.Run) { s.exec(putRun, runFields(r)...) }

// Run finds a run by its trace id.
func (s Scope) Run(traceID string) (entity.Run, bool) {
	return Row(s, runFields, selectRuns+`AND trace_id = $2`, traceID)
}

// Runs finds those of the runs that are stored.
func (s Scope) Runs(traceIDs []string) []entity.Run {
	return Rows(s, runFields, `SELECT `+runColumns+` FROM `+s.tx.dialect.listedRuns, traceIDs)
}

// RunsWith lists the latest runs that had a problem.
func (s Scope) RunsWith(problem string, limit int) []entity.Run {
	return Rows(s, runFields, selectRuns+`AND problem = $2 AND problem <> '' ORDER BY at DESC LIMIT $3`, problem, limit)
}

// RunsIn lists the runs of a conversation.
func (s Scope) RunsIn(conversation string) []entity.Run {
	return Rows(s, runFields, selectRuns+`AND conversation = $2 AND conversation <> ''`, conversation)
}

// Cell is the runs that are counted together.
type Cell struct {
	Day                     time.Time
	Agent, Version, Problem string
	Outcome                 verdict.Outcome
}

// Day is the midnight, in UTC, that begins t's day.
func Day(t time.Time) time.Time { return t.UTC().Truncate(24 * time.Hour) }

// Count adds to a cell's number of runs, or takes from it.
func (s Scope) Count(c Cell, runs int) {
	s.exec(`INSERT INTO run_counts (tenant, day, agent, version, outcome, problem, runs) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (tenant, day, agent, version, outcome, problem) DO UPDATE SET runs = run_counts.runs + excluded.runs`,
		c.Day, c.Agent, c.Version, c.Outcome, c.Problem, runs)
	if runs < 0 {
		s.exec(`DELETE FROM run_counts WHERE tenant = $1 AND day = $2 AND agent = $3 AND runs <= 0`, c.Day, c.Agent)
	}
}

// Traffic is the runs of one version, and those among them that had some problem.
type Traffic struct {
	Version       string
	Runs, Failing int
}

// Traffic counts an agent's runs since a day, for each version in the order of their first runs.
func (s Scope) Traffic(agent, problem string, since time.Time) []Traffic {
	return Rows(s, func(t *Traffic) []any { return []any{&t.Version, &t.Runs, &t.Failing} },
		`SELECT c.version, SUM(c.runs), SUM(CASE WHEN c.problem = $3 THEN c.runs ELSE 0 END)
		FROM run_counts c JOIN versions v ON v.tenant = c.tenant AND v.agent = c.agent AND v.version = c.version
		WHERE c.tenant = $1 AND c.agent = $2 AND c.day >= $4 GROUP BY c.version, v.first_seen ORDER BY v.first_seen, c.version`,
		agent, problem, Day(since))
}

// Expire deletes up to limit runs and examples received before one time, and forgets as many diagnoses and all
// erasures from before another. It reports whether more may be due.
func (tx *Tx) Expire(runsBefore, diagnosesBefore time.Time, limit int) (more bool) {
	const some = ` WHERE (tenant, trace_id) IN (SELECT tenant, trace_id FROM `
	tx.exec(`DELETE FROM erasures WHERE at < $1`, diagnosesBefore)
	tx.expireDerived(runsBefore, diagnosesBefore)
	return limit == max(
		tx.change(`DELETE FROM runs`+some+`runs WHERE received < $1 LIMIT $2)`, runsBefore, limit),
		tx.change(`DELETE FROM examples`+some+`examples WHERE received < $1 LIMIT $2)`, runsBefore, limit),
		tx.change(`UPDATE runs SET diagnosis = ''`+some+`runs WHERE diagnosis <> '' AND received < $1 LIMIT $2)`, diagnosesBefore, limit),
	)
}
