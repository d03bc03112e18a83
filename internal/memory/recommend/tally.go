package recommend

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
)

// Counts are the attempts with a known outcome.
type Counts struct {
	Successes int `json:"successes"`
	Partials  int `json:"partials"`
	Failures  int `json:"failures"`
}

// Add counts one attempt.
func (c *Counts) Add(outcome entity.Outcome) {
	switch outcome {
	case entity.Success:
		c.Successes++
	case entity.Partial:
		c.Partials++
	case entity.Failed:
		c.Failures++
	}
}

// Tried is the number of attempts.
func (c Counts) Tried() int { return c.Successes + c.Partials + c.Failures }

// reaches reports whether the share of successes is at least percent.
func (c Counts) reaches(percent int) bool {
	return c.Tried() > 0 && 100*c.Successes >= percent*c.Tried()
}

// percent rounds down, so that a rate never seems to meet a rule that it misses.
func (c Counts) percent() int { return 100 * c.Successes / max(1, c.Tried()) }

// String reads like "worked 4 times of 5".
func (c Counts) String() string {
	switch {
	case c.Successes > 0:
		return fmt.Sprintf("worked %s of %d", count(c.Successes, "time", "times"), c.Tried())
	case c.Partials > 0:
		return fmt.Sprintf("helped in part %s of %d, never in full", count(c.Partials, "time", "times"), c.Tried())
	}
	return "never worked in " + count(c.Failures, "try", "tries")
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Tally is the record of one fix.
type Tally struct {
	Fix   string  `json:"fix"`
	Kind  string  `json:"kind,omitempty"`
	Score float64 `json:"score"`
	Counts
	// Record is Counts in words.
	Record string `json:"record"`
	// Here counts the attempts on this agent. They are in Counts too.
	Here Counts `json:"on_this_agent"`
	// WorkedOn lists the other agents on which it has worked.
	WorkedOn []string `json:"worked_on"`

	latest time.Time
}

// tallies takes attempts with the latest first, and returns the best fix first.
func tallies(attempts []entity.Attempt, agent string) []*Tally {
	var all []*Tally
	byKey := map[string]*Tally{}
	for _, a := range attempts {
		if a.Outcome == entity.Unknown {
			continue
		}
		key := entity.FixKey(a.Fix)
		t := byKey[key]
		if t == nil {
			t = &Tally{latest: a.At, WorkedOn: []string{}}
			byKey[key], all = t, append(all, t)
		}
		t.Fix, t.Kind = a.Fix, cmp.Or(t.Kind, a.Kind) // The first spelling stays, so that advice does not flicker.
		t.Add(a.Outcome)
		if a.Agent == agent {
			t.Here.Add(a.Outcome)
		} else if a.Outcome == entity.Success && !slices.Contains(t.WorkedOn, a.Agent) {
			t.WorkedOn = append(t.WorkedOn, a.Agent)
		}
	}
	for _, t := range all {
		t.Score, t.Record = t.score(), t.String()
	}
	slices.SortStableFunc(all, bestFirst)
	return all
}

func (t *Tally) score() float64 {
	return float64(t.Successes-t.Failures) + 0.5*float64(t.Partials+t.Here.Successes-t.Here.Failures)
}

func bestFirst(a, b *Tally) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Successes, a.Successes), b.latest.Compare(a.latest))
}
