package store

import (
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
)

// AttemptColumns are the columns that AttemptFields scans. The table also has fix_key, which is entity.FixKey of fix.
const AttemptColumns = "id, incident, problem, agent, fix, kind, outcome, cause, notes, minutes, version, at, " +
	"observed, observation, overruled, advised, idempotency_key, digest"

// AttemptFields is for Rows.
func AttemptFields(a *entity.Attempt) []any {
	return []any{
		&a.ID, &a.Incident, &a.Problem, &a.Agent, &a.Fix, &a.Kind, &a.Outcome, &a.Cause, &a.Notes, &a.Minutes, &a.Version, &a.At,
		&a.Observed, &a.Observation, &a.Overruled, &a.Advised, &a.Key, &a.Digest,
	}
}

const selectAttempts = `SELECT ` + AttemptColumns + ` FROM attempts WHERE tenant = $1 `

var putAttempt = upsert("attempts", AttemptColumns+", fix_key")

// PutAttempt writes an attempt.
func (s Scope) PutAttempt(a *entity.Attempt) {
	s.exec(putAttempt, append(AttemptFields(a), entity.FixKey(a.Fix))...)
}

// Attempt finds an attempt by its id.
func (s Scope) Attempt(id string) (entity.Attempt, bool) {
	return Row(s, AttemptFields, selectAttempts+`AND id = $2`, id)
}

// KnownAttempts returns those of some ids that an attempt has.
func (s Scope) KnownAttempts(ids []string) []string {
	return Rows(s, Value[string], `SELECT id FROM attempts WHERE tenant = $1 AND id `+s.In(2), ids)
}

// AttemptWithKey finds the attempt that was recorded under an idempotency key.
func (s Scope) AttemptWithKey(key string) (entity.Attempt, bool) {
	return Row(s, AttemptFields, selectAttempts+`AND idempotency_key = $2 AND idempotency_key <> ''`, key)
}

// AttemptsOn lists the attempts on some incidents, in no order.
func (s Scope) AttemptsOn(incidents ...string) []entity.Attempt {
	if len(incidents) == 0 {
		return nil
	}
	return Rows(s, AttemptFields, selectAttempts+`AND incident `+s.In(2), incidents)
}

// AttemptsAt lists the attempts at a problem, the latest first.
func (s Scope) AttemptsAt(problem string, limit, offset int) []entity.Attempt {
	return Rows(s, AttemptFields, selectAttempts+`AND problem = $2 ORDER BY at DESC, id DESC LIMIT $3 OFFSET $4`, problem, limit, offset)
}

// AllAttempts lists every attempt, the oldest first.
func (s Scope) AllAttempts() []entity.Attempt {
	return Rows(s, AttemptFields, selectAttempts+`ORDER BY at, id`)
}

// AttemptedVersions lists the versions that ship an attempt at a problem on an agent.
func (s Scope) AttemptedVersions(problem, agent string) []string {
	return Rows(s, Value[string], `SELECT DISTINCT version FROM attempts WHERE tenant = $1 AND problem = $2 AND agent = $3 AND version <> ''`, problem, agent)
}

// Ref names a row of some tenant.
type Ref struct{ Tenant, ID string }

func refFields(r *Ref) []any { return []any{&r.Tenant, &r.ID} }

// Watched lists the attempts made since a time whose outcome is for traffic to decide.
func (tx *Tx) Watched(since time.Time) []Ref {
	return collect(tx, refFields, `SELECT tenant, id FROM attempts
		WHERE version <> '' AND at >= $1 AND NOT overruled AND (observed OR outcome = $2) ORDER BY at, id`, since, entity.Unknown)
}
