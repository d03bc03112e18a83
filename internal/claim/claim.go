// Package claim checks the statements of a run's final answer against the run's sources.
package claim

import (
	"slices"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// Claim is one checked statement.
type Claim struct {
	// Start and End are byte offsets in the answer.
	Start, End int
	Label      verdict.Label
	// Source is the passage that decides the label. Its Text is nil when there is none.
	Source flow.Origin
	// AtStart and AtEnd mark the words of the answer that the sources do not bear out.
	AtStart, AtEnd int
	// Certain is set on a contradiction that is enough to fail the run.
	Certain bool
	// FailedWrite is the call that the statement wrongly reports as done.
	FailedWrite *run.Step
}

// HasSources reports whether the run recorded anything that an answer could be checked against.
func HasSources(g *flow.Graph) bool {
	return slices.ContainsFunc(g.Passages(), func(p flow.Passage) bool { return p.Step.Kind.Observes() && !p.Context && !p.Step.IsAnswer })
}

// Check labels each statement of the answer that holds a figure, a date or an identifier, or reports a deed.
func Check(g *flow.Graph, failures cue.Failures) (claims []Claim) {
	r := g.Run
	if r.AnswerStep == nil || !HasSources(g) {
		return nil
	}
	answer, failedWrite := g.Doc(r.Answer), lastFailedWrite(failures)
	for s := range statements(answer) {
		if len(claims) > verdict.MaxClaims {
			break
		}
		c := Claim{Start: s.start, End: s.end}
		if failedWrite != nil && cue.ReportsSuccess(s.words) {
			c.Label, c.Certain, c.FailedWrite = verdict.Contradicted, true, failedWrite.Step
			c.AtStart, c.AtEnd = s.start, s.end
			c.Source = flow.Origin{Passage: flow.Passage{Step: failedWrite.Step, Text: failedWrite.Message}, End: len(failedWrite.Message.String())}
		} else {
			checkValues(g, answer, s, &c)
		}
		if c.Label != "" {
			claims = append(claims, c)
		}
	}
	return claims
}

// lastFailedWrite is the failed write after which nothing more was done.
func lastFailedWrite(failures cue.Failures) (last *cue.Failure) {
	for f := range failures.All {
		if cue.Writes(f.Step) && f.Bypass == nil && !f.UserReplied {
			last = f
		}
	}
	return last
}

func checkValues(g *flow.Graph, answer *text.Doc, s statement, c *Claim) {
	step, sourced, unsourced := g.Run.AnswerStep, 0, 0
	for i, v := range s.values {
		origin, found := g.Source(v, step)
		if !found && i+1 < len(s.values) && s.values[i+1].Alternative {
			origin, found = g.Source(s.values[i+1], step)
		}
		switch {
		case v.Alternative:
		case found:
			if sourced++; c.Source.Text == nil || origin.Step.Kind.Observes() {
				c.Source = around(origin)
			}
		case !flow.Telling(v):
		case g.Computed(v, step):
			sourced++
		default:
			unsourced++
			c.AtStart, c.AtEnd = int(v.Start), int(v.End)
			if rival, ok := rivalOf(g, answer, v); ok {
				c.Label, c.Certain, c.Source = verdict.Contradicted, true, around(rival)
				return
			}
		}
	}
	switch {
	case unsourced > 0 && sourced > 0:
		c.Label = verdict.Partial
	case unsourced > 0:
		c.Label = verdict.Unsupported
	case sourced > 0:
		c.Label = verdict.Supported
	}
}

// rivalOf finds the figure that v misquotes: one that a tool gave, with the same digits in another order,
// and that the answer does not state.
func rivalOf(g *flow.Graph, answer *text.Doc, v text.Value) (flow.Origin, bool) {
	for _, p := range slices.Backward(g.Passages()) {
		if !p.Step.Kind.Observes() || !p.Precedes(g.Run.AnswerStep) {
			continue
		}
		for _, other := range g.Doc(p.Text).Values {
			if v.Kind == text.Figure && other.Kind == text.Figure && digitCounts(other) == digitCounts(v) && !slices.ContainsFunc(answer.Values, other.Same) {
				return flow.Origin{Passage: p, Start: int(other.Start), End: int(other.End)}, true
			}
		}
	}
	return flow.Origin{}, false
}

func digitCounts(v text.Value) (counts [10]int) {
	for n := uint64(v.Number*100 + 0.5); n > 0; n /= 10 {
		counts[n%10]++
	}
	return counts
}

// around widens a place to enough of its passage for a person to judge by.
func around(o flow.Origin) flow.Origin {
	const margin = 60
	o.Start, o.End = max(0, o.Start-margin), min(len(o.Text.Value), o.End+margin)
	return o
}
