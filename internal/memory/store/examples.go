package store

import (
	"github.com/culprit/culprit/internal/memory/entity"
)

const exampleColumns = "trace_id, problem, incident, agent, at, conversation, received, verdict, run_view"

func exampleFields(e *entity.Example) []any {
	return []any{&e.TraceID, &e.Problem, &e.Incident, &e.Agent, &e.Time, &e.Conversation, &e.Received, asJSON{&e.Verdict}, asJSON{&e.View}}
}

var putExample = upsert("examples", exampleColumns)

// PutExample writes an example.
func (s Scope) PutExample(e *entity.Example) { s.exec(putExample, exampleFields(e)...) }

// DropExample deletes a run's example, if it has one.
func (s Scope) DropExample(traceID string) {
	s.exec(`DELETE FROM examples WHERE tenant = $1 AND trace_id = $2`, traceID)
}

// Example finds an example by its trace id.
func (s Scope) Example(traceID string) (entity.Example, bool) {
	return Row(s, exampleFields, `SELECT `+exampleColumns+` FROM examples WHERE tenant = $1 AND trace_id = $2`, traceID)
}

// Examples lists the latest examples of a problem, on one agent if that is set.
func (s Scope) Examples(problem, agent string, limit int) []entity.Example {
	return Rows(s, exampleFields, `SELECT `+exampleColumns+` FROM examples WHERE tenant = $1 AND problem = $2 AND ($3 = '' OR agent = $3)
		ORDER BY at DESC, trace_id LIMIT $4`, problem, agent, limit)
}

// ExampleTraces lists the trace ids of some problems' latest examples, on one agent if that is set.
func (s Scope) ExampleTraces(problems []string, agent string, each int) map[string][]string {
	traceIDs := map[string][]string{}
	for _, row := range Rows(s, func(r *[2]string) []any { return []any{&r[0], &r[1]} }, `SELECT problem, trace_id FROM examples
		WHERE tenant = $1 AND problem `+s.In(2)+` AND ($3 = '' OR agent = $3) ORDER BY at DESC, trace_id`, problems, agent) {
		if len(traceIDs[row[0]]) < each {
			traceIDs[row[0]] = append(traceIDs[row[0]], row[1])
		}
	}
	return traceIDs
}

// KeptFor lists an incident's examples, the oldest first.
func (s Scope) KeptFor(incident string) []entity.Kept {
	return Rows(s, func(k *entity.Kept) []any { return []any{&k.TraceID, &k.Time} },
		`SELECT trace_id, at FROM examples WHERE tenant = $1 AND incident = $2 ORDER BY at`, incident)
}
