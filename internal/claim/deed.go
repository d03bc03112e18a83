package claim

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// undone is the last write that failed and that no later write made up for.
type undone struct {
	*cue.Failure
	// marks are the stems and value keys that the call has and no write that worked has.
	marks map[uint64]bool
	// alone is set when a report of success can be about nothing else.
	alone bool
	// admitted is set when the answer says that something failed.
	admitted bool
}

func (c *checker) lastUndone() *undone {
	var last *cue.Failure
	for f := range c.failures.All {
		if f.Retry == nil && !f.UserReplied && f.Handling != cue.Explained && f.Step.Number < c.Run.AnswerStep.Number && cue.Writes(f.Step) {
			last = f
		}
	}
	if last == nil {
		return nil
	}
	u := &undone{Failure: last, marks: map[uint64]bool{}, admitted: cue.GivesUp(c.answer)}
	u.alone = !u.admitted
	c.mark(last.Step, u.marks, true)
	for _, step := range c.Run.Steps {
		if c.failures.Worked(step) && cue.Writes(step) {
			if step.Number > last.Step.Number && (step.Caller == nil || step.Caller != last.Step.Caller) && c.standsIn(step, last.Step) {
				return nil
			}
			u.alone = false
			c.mark(step, u.marks, false)
		}
	}
	return u
}

// standsIn reports whether a later write may have been made in place of one that failed: it has one of its arguments.
func (c *checker) standsIn(later, failed *run.Step) bool {
	arguments := c.Arguments(failed.Arguments)
	return len(arguments) == 0 || later.Arguments == nil ||
		slices.ContainsFunc(arguments, func(a flow.Argument) bool { return strings.Contains(later.Arguments.Value, a.Value) })
}

func (c *checker) mark(call *run.Step, marks map[uint64]bool, set bool) {
	if parts := nameParts(call.Tool); len(parts) > 0 {
		marks[text.Stem(parts[0])] = set
	}
	for _, v := range c.Doc(call.Arguments).Values {
		if v.Kind == text.Identifier || v.Kind == text.Address {
			marks[v.Key] = set
		}
	}
}

// checkDeed finds success reported of a write that failed.
func (c *checker) checkDeed(s *statement) finding {
	u := c.undone
	if u == nil || !cue.ReportsSuccess(s.words) || negators.In(s.words) {
		return finding{}
	}
	byVerb := slices.ContainsFunc(s.words, func(w text.Word) bool { return u.marks[c.answer.Stem(w)] })
	byValue := slices.ContainsFunc(s.values, func(v text.Value) bool { return u.marks[v.Key] })
	if !u.alone && !byVerb && (!byValue || u.admitted) {
		return finding{}
	}
	return finding{
		label: verdict.Contradicted, basis: Deed, start: s.start, end: s.end,
		// A later read may have shown that the write went through after all.
		certain: u.Bypass == nil,
		source:  flow.Origin{Passage: flow.Passage{Step: u.Step, Text: u.Message}, End: len(u.Message.String())},
	}
}
