package insights

import (
	"cmp"
	"slices"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/store"
)

// Episode is an incident with all that happened in it.
type Episode struct {
	entity.Incident
	Summary, Category string
	// Moments has the earliest first.
	Moments []Moment
}

// Moment is an attempt or, with none, the problem's return after a fix.
type Moment struct {
	At      time.Time
	Attempt *entity.Attempt
}

// Timeline lists some of an agent's incidents, the latest first.
func Timeline(s store.Scope, agent string, limit, offset int) []Episode {
	episodes := store.Rows(s, func(e *Episode) []any { return store.IncidentFields(&e.Incident) },
		`SELECT `+store.IncidentColumns+` FROM incidents WHERE tenant = $1 AND agent = $2 ORDER BY first_seen DESC, id LIMIT $3 OFFSET $4`, agent, limit, offset)
	var incidents, problems []string
	var firstReopened time.Time
	for _, e := range episodes {
		incidents, problems = append(incidents, e.ID), append(problems, e.Problem)
		if e.Reopened > 0 && (firstReopened.IsZero() || e.FirstSeen.Before(firstReopened)) {
			firstReopened = e.FirstSeen
		}
	}
	moments := map[string][]Moment{}
	for _, a := range s.AttemptsOn(incidents...) {
		moments[a.Incident] = append(moments[a.Incident], Moment{a.At, &a})
	}
	if !firstReopened.IsZero() {
		for _, e := range store.Rows(s, store.EventFields, `SELECT `+store.EventColumns+` FROM events
			WHERE tenant = $1 AND at >= $2 AND kind = $3 AND agent = $4`, firstReopened, entity.Reopened, agent) {
			moments[e.Incident] = append(moments[e.Incident], Moment{At: e.At})
		}
	}
	found := s.ProblemsByID(problems)
	for i := range episodes {
		e := &episodes[i]
		e.Summary, e.Category, e.Moments = found[e.Problem].Summary, found[e.Problem].Category, moments[e.ID]
		slices.SortStableFunc(e.Moments, func(a, b Moment) int { return a.At.Compare(b.At) })
	}
	return episodes
}

// top returns the first few items of an order.
func top[T any](items []T, n int, order func(a, b T) int) []T {
	return slices.Clone(slices.SortedFunc(slices.Values(items), order)[:min(n, len(items))])
}

// moreThen orders by a number, the greater first, and breaks ties by a name.
func moreThen(a, b int, nameA, nameB string) int { return cmp.Or(b-a, cmp.Compare(nameA, nameB)) }
