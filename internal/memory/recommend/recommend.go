// Package recommend chooses a fix from past attempts, and shows its working. It is a pure function.
package recommend

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
)

// Confidence says how far a recommendation can be trusted.
type Confidence string

// The levels.
const (
	High             Confidence = "high"
	Medium           Confidence = "medium"
	Low              Confidence = "low"
	InsufficientData Confidence = "insufficient_data"
)

// Recommendation is a choice and the reasons for it. Its lists are never nil.
type Recommendation struct {
	// Fix is empty, and Winner nil, when nothing has worked.
	Fix        string     `json:"fix"`
	Confidence Confidence `json:"confidence"`
	Summary    string     `json:"summary"`
	Winner     *Tally     `json:"winner,omitempty"`

	Checks       []Check       `json:"checks"`
	Alternatives []Alternative `json:"alternatives"`
	// Evidence has the latest attempt first.
	Evidence []Evidence `json:"evidence"`
	// Elsewhere lists the fixes that worked on two or more other agents.
	Elsewhere []Tally `json:"worked_elsewhere"`
}

// Check is one rule, met or not.
type Check struct {
	// Level is what the rule grants, or "downgrade".
	Level   string `json:"level"`
	Rule    string `json:"rule"`
	Met     bool   `json:"met"`
	Numbers string `json:"numbers"`
}

// Alternative is a fix that was not chosen.
type Alternative struct {
	Tally
	Reason string `json:"reason"`
}

// Evidence is an attempt that was weighed.
type Evidence struct {
	entity.Attempt
	ThisAgent bool `json:"this_agent"`
	AgeDays   int  `json:"age_days"`
}

// From recommends a fix for an agent. Now only dates the evidence.
func From(attempts []entity.Attempt, agent string, now time.Time) Recommendation {
	attempts = slices.Clone(attempts)
	slices.SortFunc(attempts, func(a, b entity.Attempt) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(b.ID, a.ID)) })
	r := Recommendation{Alternatives: []Alternative{}, Evidence: make([]Evidence, 0, len(attempts)), Elsewhere: []Tally{}}
	for _, a := range attempts {
		r.Evidence = append(r.Evidence, Evidence{Attempt: a, ThisAgent: a.Agent == agent, AgeDays: int(max(0, now.Sub(a.At)).Hours() / 24)})
	}

	all := tallies(attempts, agent)
	if i := slices.IndexFunc(all, func(t *Tally) bool { return t.Successes > 0 }); i >= 0 {
		r.Winner, r.Fix = all[i], all[i].Fix
	}
	r.Confidence, r.Checks = grade(cmp.Or(r.Winner, &Tally{}))
	for _, t := range all {
		if t != r.Winner {
			r.Alternatives = append(r.Alternatives, Alternative{Tally: *t, Reason: whyNot(t, r.Winner)})
		}
		if len(t.WorkedOn) >= 2 {
			r.Elsewhere = append(r.Elsewhere, *t)
		}
	}
	r.Summary = r.summarize()
	return r
}

func grade(t *Tally) (Confidence, []Check) {
	overall := fmt.Sprintf("%s in %d, %d%%", count(t.Successes, "success", "successes"), t.Tried(), t.percent())
	here := fmt.Sprintf("%s and %s on this agent", count(t.Here.Successes, "success", "successes"), count(t.Here.Failures, "failure", "failures"))
	checks := []Check{
		{string(High), "3 or more successes and a rate of 75%", t.Successes >= 3 && t.reaches(75), overall},
		{
			string(High), "2 or more successes on this agent, no failure there, 3 or more overall and a rate of 60%",
			t.Here.Successes >= 2 && t.Here.Failures == 0 && t.Successes >= 3 && t.reaches(60), here + "; " + overall,
		},
		{string(Medium), "2 or more successes and a rate of 50%", t.Successes >= 2 && t.reaches(50), overall},
		{string(Low), "it has worked at least once", t.Successes > 0, overall},
	}
	confidence := InsufficientData
	if i := slices.IndexFunc(checks, func(c Check) bool { return c.Met }); i >= 0 {
		confidence = Confidence(checks[i].Level)
	}
	downgrade := Check{"downgrade", "it failed on this agent and never worked there", t.Here.Failures > 0 && t.Here.Successes == 0, here}
	switch {
	case downgrade.Met && confidence == High:
		confidence = Medium
	case downgrade.Met:
		confidence = Low // Not lower, since insufficient_data says that nothing has worked.
	}
	return confidence, append(checks, downgrade)
}

func whyNot(t, winner *Tally) string {
	switch {
	case t.Successes == 0:
		return "it " + t.Record
	case t.Score < winner.Score:
		return fmt.Sprintf("it %s and scores %g, against %g", t.Record, t.Score, winner.Score)
	case t.Successes < winner.Successes:
		return fmt.Sprintf("it also scores %g, but has worked less often", t.Score)
	}
	return fmt.Sprintf("it also scores %g, but was tried less recently", t.Score)
}

func (r *Recommendation) summarize() string {
	switch {
	case r.Winner != nil:
		return fmt.Sprintf("“%s” %s.", r.Fix, r.Winner.Record)
	case len(r.Alternatives) > 0:
		return fmt.Sprintf("There is no evidence for any fix: %s been tried, and none has worked.", count(len(r.Alternatives), "has", "have"))
	}
	return "There is no evidence yet: no outcome is recorded for this problem or a related one."
}
