package store

import (
	"time"

	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/verdict"
)

// RunKeys is a run as landscapes need it.
type RunKeys struct {
	// Service and Task are opaque. Encoding is equal for runs whose keys can be compared.
	Service, Task, Encoding string
	Steps                   int
	// Record is a keys.Run as JSON.
	Record string
}

var putRunKeys = upsert("run_keys", "trace_id, service, task, encoding, steps, conversation, received, record")

// PutRunKeys writes a run's keys.
func (s Scope) PutRunKeys(r *entity.Run, k *RunKeys) {
	s.exec(putRunKeys, r.TraceID, k.Service, k.Task, k.Encoding, k.Steps, r.Conversation, r.Received, k.Record)
}

// KeyedRun is a run that has keys, with its outcome as it now stands.
type KeyedRun struct {
	Tenant, Service, Task, TraceID string
	Outcome                        verdict.Outcome
	Received                       time.Time
}

// KeyedRuns lists the runs of all tenants that have keys of an encoding, task by task.
func (tx *Tx) KeyedRuns(encoding string) []KeyedRun {
	return collect(tx, func(r *KeyedRun) []any {
		return []any{&r.Tenant, &r.Service, &r.Task, &r.TraceID, &r.Outcome, &r.Received}
	},
		`SELECT k.tenant, k.service, k.task, k.trace_id, r.outcome, k.received FROM run_keys k
		JOIN runs r ON r.tenant = k.tenant AND r.trace_id = k.trace_id
		WHERE k.encoding = $1 ORDER BY k.tenant, k.service, k.task, k.trace_id`, encoding)
}

// Records returns the keys of runs.
func (s Scope) Records(traceIDs []string) []keys.Run {
	return Rows(s, func(r *keys.Run) []any { return []any{asJSON{r}} }, `SELECT record FROM run_keys WHERE tenant = $1 AND trace_id `+s.In(2), traceIDs)
}

// TrimRunKeys keeps the newest runs of each task, and of those the newest that fit in a number of steps.
func (tx *Tx) TrimRunKeys(runsPerTask, steps int) {
	const some = `DELETE FROM run_keys WHERE (tenant, trace_id) IN (SELECT tenant, trace_id FROM (SELECT tenant, trace_id, `
	tx.exec(some+`ROW_NUMBER() OVER (PARTITION BY tenant, service, task ORDER BY received DESC, trace_id) AS place FROM run_keys) ranked WHERE place > $1)`, runsPerTask)
	// A run costs about as much as ten of its steps.
	tx.exec(some+`SUM(steps + 10) OVER (ORDER BY received DESC, tenant, trace_id) AS total FROM run_keys) summed WHERE total > $1)`, steps)
}

// PutWarning writes a warning, unless its step already has one.
func (s Scope) PutWarning(traceID, conversation string, received time.Time, w *verdict.Warning) {
	s.exec(`INSERT INTO warnings (tenant, trace_id, step, conversation, received, warning) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
		traceID, w.Step, conversation, received, asJSON{w})
}

// Warnings lists the warnings of a run.
func (s Scope) Warnings(traceID string) []verdict.Warning {
	return Rows(s, func(w *verdict.Warning) []any { return []any{asJSON{w}} }, `SELECT warning FROM warnings WHERE tenant = $1 AND trace_id = $2`, traceID)
}

// expireDerived is part of Expire, which goes on even when landscapes have been turned off.
func (tx *Tx) expireDerived(keysBefore, warningsBefore time.Time) {
	tx.exec(`DELETE FROM run_keys WHERE received < $1`, keysBefore)
	tx.exec(`DELETE FROM warnings WHERE received < $1`, warningsBefore)
}

// eraseDerived deletes what landscapes and early warning hold of a trace or a conversation.
func (s Scope) eraseDerived(column, subject string) {
	for _, table := range []string{"run_keys", "warnings"} {
		s.exec(`DELETE FROM `+table+` WHERE tenant = $1 AND `+column+` = $2 AND `+column+` <> ''`, subject)
	}
}
