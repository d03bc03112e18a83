package recommend

import (
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
)

// Running makes From's choice after each of many attempts, without counting them all again. Fixes are entity.FixKeys.
type Running struct {
	byFix map[string]*runningTally
	// agents numbers them, since a pair of numbers is looked up much sooner than one of names.
	agents map[string]int32
	here   map[[2]int32]Counts
	// worked lists the candidates.
	worked []*runningTally
}

type runningTally struct {
	Tally
	number int32
}

// Add takes the attempts in the order in which they were made.
func (r *Running) Add(fix, agent string, outcome entity.Outcome, at time.Time) {
	if outcome == entity.Unknown {
		return
	}
	if r.byFix == nil {
		r.byFix, r.agents, r.here = map[string]*runningTally{}, map[string]int32{}, map[[2]int32]Counts{}
	}
	who := r.agents[agent]
	if who == 0 {
		who = int32(len(r.agents) + 1)
		r.agents[agent] = who
	}
	t := r.byFix[fix]
	if t == nil {
		t = &runningTally{Tally{Fix: fix}, int32(len(r.byFix))}
		r.byFix[fix] = t
	}
	if outcome == entity.Success && t.Successes == 0 {
		r.worked = append(r.worked, t)
	}
	here := r.here[[2]int32{t.number, who}]
	t.Add(outcome)
	here.Add(outcome)
	t.latest, r.here[[2]int32{t.number, who}] = at, here
}

// Best is empty while nothing has worked.
func (r *Running) Best(agent string) (fix string) {
	var best *Tally
	who := r.agents[agent]
	for _, t := range r.worked {
		t.Here = r.here[[2]int32{t.number, who}]
		if t.Score = t.score(); best == nil || bestFirst(&t.Tally, best) < 0 {
			best, fix = &t.Tally, t.Fix
		}
	}
	return fix
}
