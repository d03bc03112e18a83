package insights

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/recommend"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/wilson"
)

// MinAttempts is how often a fix must have been tried to be ranked.
const MinAttempts = 5

// Fix is the record of one fix, on whichever problem.
type Fix struct {
	// Name is its first spelling, and Problem the last that it was tried on.
	Name, Problem string
	recommend.Counts
	// Reuses counts the attempts made after it had worked on another agent.
	Reuses   int
	WorkedOn map[string]bool
}

// LowerBound is that of the 95% Wilson interval for the share of successes.
func (f *Fix) LowerBound() float64 {
	low, _ := wilson.Interval(f.Successes, f.Tried())
	return low
}

// Arm is a group of attempts.
type Arm struct {
	recommend.Counts
	// Timed counts those that say how long they took.
	Timed         int
	MedianMinutes float64
	minutes       []float64
}

func (a *Arm) finish() {
	if a.Timed = len(a.minutes); a.Timed > 0 {
		slices.Sort(a.minutes)
		a.MedianMinutes, a.minutes = (a.minutes[(a.Timed-1)/2]+a.minutes[a.Timed/2])/2, nil
	}
}

type attempt struct {
	problem, agent, fix, advised string
	outcome                      entity.Outcome
	minutes                      float64
	at                           time.Time
}

// replay goes through the attempts in order, and judges each only by those before it.
func (h *history) replay(s store.Scope) {
	type spelling struct {
		key string
		fix *Fix
	}
	spellings, month := map[string]*spelling{}, &Month{}
	spelled := func(name string) *spelling {
		return entry(spellings, name, func() spelling { return spelling{key: entity.FixKey(name)} })
	}
	var monthEnd time.Time
	for a := range store.Each(s, func(a *attempt) []any {
		return []any{&a.problem, &a.agent, &a.fix, &a.advised, (*string)(&a.outcome), &a.minutes, &a.at}
	}, `SELECT problem, agent, fix, advised, outcome, minutes, at FROM attempts WHERE tenant = $1 AND outcome <> 'unknown' ORDER BY at, id`) {
		if h.Coverage.Attempts++; !a.at.Before(monthEnd) {
			month = h.month(a.at)
			monthEnd = month.Start.AddDate(0, 1, 0)
		}
		p, tried := h.problem(a.problem), spelled(a.fix)
		if tried.fix == nil {
			tried.fix = entry(h.fixes, tried.key, func() Fix { return Fix{Name: a.fix, WorkedOn: map[string]bool{}} })
		}
		// An imported attempt has no record of the advice, so that is worked out.
		advice, arm := spelled(a.advised).key, &h.Unadvised
		if advice == "" {
			advice = p.advice.Best(a.agent)
		}
		if advice == tried.key {
			arm = &h.Matched
			month.Matched.Add(a.outcome)
		} else if advice != "" {
			arm = &h.Differed
			month.Differed.Add(a.outcome)
		}
		if arm.Add(a.outcome); a.minutes > 0 {
			arm.minutes = append(arm.minutes, a.minutes)
		}
		p.advice.Add(tried.key, a.agent, a.outcome, a.at)
		h.count(a, p, month, tried.fix)
	}
	for _, arm := range []*Arm{&h.Matched, &h.Differed, &h.Unadvised} {
		arm.finish()
	}
}

func (h *history) count(a *attempt, p *Problem, month *Month, fix *Fix) {
	agent, onProblem := entry(h.agents, a.agent, func() Agent { return Agent{ID: a.agent} }), p.Fixes[fix]
	if len(fix.WorkedOn) > 1 || len(fix.WorkedOn) == 1 && !fix.WorkedOn[a.agent] {
		fix.Reuses++
		h.Reuse.Add(a.outcome)
	}
	if a.outcome == entity.Success {
		if fix.Successes == 0 {
			month.Proven++
			agent.First++
		}
		if !fix.WorkedOn[a.agent] {
			agent.Proven++
		}
		p.solved, fix.WorkedOn[a.agent] = true, true
	}
	month.Attempts++
	agent.Add(a.outcome)
	fix.Add(a.outcome)
	onProblem.Add(a.outcome)
	p.Fixes[fix], fix.Problem = onProblem, a.problem
}

func (h *history) rankFixes() {
	ranked := slices.DeleteFunc(slices.Collect(maps.Values(h.fixes)), func(f *Fix) bool { return f.Tried() < MinAttempts })
	slices.SortFunc(ranked, func(a, b *Fix) int {
		return cmp.Or(cmp.Compare(b.LowerBound(), a.LowerBound()), a.Failures-b.Failures, cmp.Compare(a.Name, b.Name))
	})
	// The better half comes first, but a fix that never worked is not among the most reliable.
	best := min(listed, (len(ranked)+1)/2)
	for best > 0 && ranked[best-1].Successes == 0 {
		best--
	}
	h.MostReliable, h.LeastReliable = ranked[:best], ranked[max(best, len(ranked)-listed):]
	slices.Reverse(h.LeastReliable)

	reused := slices.DeleteFunc(slices.Collect(maps.Values(h.fixes)), func(f *Fix) bool { return f.Reuses == 0 })
	h.Reused = top(reused, listed, func(a, b *Fix) int { return moreThen(a.Reuses, b.Reuses, a.Name, b.Name) })
}
