package store

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
)

// MarkStale notes that a problem's advice is out of date. If it spreads, so is that of the problems related to it.
func (s Scope) MarkStale(problem string, spreads bool) {
	// A count could come back to a value that a slow reader has seen, which would then publish old advice as fresh.
	mark := 1 + rand.Int64N(math.MaxInt64)
	s.exec(`UPDATE problems SET stale = $4, spreads = (spreads OR $3) WHERE tenant = $1 AND id = $2`, problem, spreads, mark)
}

// Stale is a problem whose advice is out of date.
type Stale struct {
	Ref
	Mark    int64
	Spreads bool
}

const selectStale = `SELECT tenant, id, stale, spreads FROM problems WHERE stale > 0 `

func staleFields(s *Stale) []any { return []any{&s.Tenant, &s.ID, &s.Mark, &s.Spreads} }

// Stale lists some stale problems. Those that spread come first, so that the others are worked out only once.
func (tx *Tx) Stale(limit int) []Stale {
	return collect(tx, staleFields, selectStale+`ORDER BY spreads DESC, last_seen DESC LIMIT $1`, limit)
}

// Stale finds a problem if it is stale.
func (s Scope) Stale(problem string) (Stale, bool) {
	return Row(s, staleFields, selectStale+`AND tenant = $1 AND id = $2`, problem)
}

// MarkFresh reports false, and does nothing, if the problem has been marked again or made fresh since it was listed.
func (s Scope) MarkFresh(stale Stale) bool {
	return s.change(`UPDATE problems SET stale = 0, spreads = FALSE WHERE tenant = $1 AND id = $2 AND stale = $3`, stale.ID, stale.Mark) > 0
}

// Advice is what verdicts are told of a problem, by agent id.
func (s Scope) Advice(problem string) map[string]entity.Advice {
	advice, _ := Row(s, func(a *map[string]entity.Advice) []any { return []any{asJSON{a}} },
		`SELECT by_agent FROM advice WHERE tenant = $1 AND problem = $2`, problem)
	return advice
}

// Sequence grows with every change to a history, of any tenant, but for further runs of the same incidents.
func (s Scope) Sequence() int64 {
	return cmp.Or(collect(s.tx, Value[int64], `SELECT latest FROM advice_sequence`)...)
}

// Advance makes the Sequence grow.
func (s Scope) Advance() { s.tx.exec(`UPDATE advice_sequence SET latest = latest + 1`) }

// Publish stores a problem's advice, and makes every Collector read it and the problem's mute again.
func (s Scope) Publish(problem string, byAgent map[string]entity.Advice) {
	s.Advance()
	s.exec(`INSERT INTO advice (tenant, problem, by_agent, sequence) VALUES ($1, $2, $3, (SELECT latest FROM advice_sequence))
		ON CONFLICT (tenant, problem) DO UPDATE SET by_agent = excluded.by_agent, sequence = excluded.sequence`, problem, asJSON{byAgent})
}

// Published is a problem's row in a snapshot.
type Published struct {
	Ref
	Sequence   int64
	ByAgent    map[string]entity.Advice
	MutedUntil time.Time
}

// PublishedAfter lists what was published after a sequence number, in order.
func (tx *Tx) PublishedAfter(sequence int64) []Published {
	return collect(tx, func(p *Published) []any {
		return []any{&p.Tenant, &p.ID, &p.Sequence, asJSON{&p.ByAgent}, &p.MutedUntil}
	},
		`SELECT a.tenant, a.problem, a.sequence, a.by_agent, p.muted_until
		FROM advice a JOIN problems p ON p.tenant = a.tenant AND p.id = a.problem WHERE a.sequence > $1 ORDER BY a.sequence`, sequence)
}
