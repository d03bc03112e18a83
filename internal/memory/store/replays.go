package store

import "github.com/culprit/culprit/internal/memory/entity"

// Replays have a table of their own, so that no count of attempts can take one for an outcome in production.
const replayColumns = "id, problem, agent, fix, kind, outcome, notes, at"

func replayFields(a *entity.Attempt) []any {
	a.Replay = true
	return []any{&a.ID, &a.Problem, &a.Agent, &a.Fix, &a.Kind, &a.Outcome, &a.Notes, &a.At}
}

var putReplay = upsert("replays", replayColumns)

// PutReplay writes an attempt that was only replayed.
func (s Scope) PutReplay(a *entity.Attempt) { s.exec(putReplay, replayFields(a)...) }

// Replays lists the replayed attempts at a problem, the latest first.
func (s Scope) Replays(problem string, limit int) []entity.Attempt {
	return Rows(s, replayFields, `SELECT `+replayColumns+` FROM replays WHERE tenant = $1 AND problem = $2 ORDER BY at DESC, id LIMIT $3`, problem, limit)
}
