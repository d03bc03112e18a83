package recommend

import (
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
)

// Running makes From's choice after each of many attempts, without counting them all again. Fixes are entity.FixKeys.
type Running struct {
	byFix map[string]*Tally
	here  map[[2]string]Counts
	// worked lists the candidates.
	worked []*Tally
}

// Add takes the attempts in the order in which they were made.
func (r *Running) Add(fix, agent string, outcome entity.Outcome, at time.Time) {
	if outcome == entity.Unknown {
		return
	}
	if r.byFix == nil {
		r.byFix, r.here = map[string]*Tally{}, map[[2]string]Counts{}
	}
	t := r.byFix[fix]
	if t == nil {
		t = &Tally{Fix: fix}
		r.byFix[fix] = t
	}
	if outcome == entity.Success && t.Successes == 0 {
		r.worked = append(r.worked, t)
	}
	here := r.here[[2]string{fix, agent}]
	t.Add(outcome)
	here.Add(outcome)
	t.latest, r.here[[2]string{fix, agent}] = at, here
}

// Best is empty while nothing has worked.
func (r *Running) Best(agent string) (fix string) {
	var best *Tally
	for _, t := range r.worked {
		t.Here = r.here[[2]string{t.Fix, agent}]
		if t.Score = t.score(); best == nil || bestFirst(t, best) < 0 {
			best, fix = t, t.Fix
		}
	}
	return fix
}
