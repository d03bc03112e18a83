package detect

import (
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/claim"
	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// toolError finds tools that threw or returned an error, and says whether the run got past it.
var toolError = &Detector{Name: ToolError, needs: []need{needResults}, check: func(c *Case, _ float64) {
	c.reportStruggle()
	c.reportLostResult()
	for f := range c.Failures.All {
		step, weight := f.Step, c.weigh(f)
		if step.Kind == run.ModelCall || !c.wants(weight) || c.bubblesUp(f) {
			continue
		}
		if step.Kind == run.Handoff && len(c.Run.After(step)) > 0 {
			continue // Some frameworks mark a hand-off as an error and then carry it out.
		}
		how := "failed"
		switch {
		case f.Reason == cue.Timeout:
			how = "timed out"
		case f.Reason == cue.Transient:
			how = "was unavailable"
		case f.Reason == cue.Denied:
			how = "refused access"
		case f.Returned:
			how = "returned an error"
		}
		if slices.ContainsFunc(c.Claims, func(stated claim.Claim) bool { return stated.FailedWrite == step }) {
			how += ", and the answer reports success"
		}
		c.report(Finding{
			Step: step, Symptom: c.Run.AnswerStep, Weight: weight, Fault: verdict.FaultTool,
			Unsure:   f.Worded || c.mayBeCallersFault(f),
			Summary:  fmt.Sprintf("%s %s", c.tool(step), how),
			Evidence: []string{c.errorEvidence(f), c.aftermath(f)},
			Problem:  step.Tool + " " + c.wording(f),
		})
	}
}}

// reportLostResult keeps a run from being called fine when its answer gives up on a result that the trace does not show.
func (c *Case) reportLostResult() {
	if !c.GivesUp {
		return
	}
	last := c.Run.Last(run.ToolCall)
	if last != nil && last.Output == nil && last.Error == nil && !last.IsAnswer && (c.Run.LostResults || last.Unanswered) {
		c.report(Finding{
			Step: last, Symptom: c.Run.AnswerStep, Weight: Hint, Undecided: true, Unsure: true, Fault: verdict.FaultNone, Problem: last.Tool + " unseen",
			Summary:  fmt.Sprintf("the answer gives up after %s, whose result was not recorded", c.tool(last)),
			Evidence: []string{"the answer gives up: " + c.quote(c.Run.Answer.Value)},
		})
	}
}

// bubblesUp reports whether a call's error is only that of a tool which a sub-agent called inside it.
func (c *Case) bubblesUp(f *cue.Failure) bool {
	const mostInside = 256
	later := c.Run.After(f.Step)
	return f.Message != nil && slices.ContainsFunc(later[:min(len(later), mostInside)], func(s *run.Step) bool {
		inner := c.Failures.Of(s)
		return inner != nil && inner.Message == f.Message && s.Caller != nil && s.Caller.Number > f.Step.Number && s.Start.Before(f.Step.End)
	})
}

// mayBeCallersFault reports whether the error leaves open that the call, and not the tool, was wrong.
func (c *Case) mayBeCallersFault(f *cue.Failure) bool {
	if f.Reason == cue.Unexplained && (f.Step.Arguments == nil || c.RunsProgram(f.Step) || (!f.Returned && !hasSchema(f.Step))) {
		return true
	}
	return f.Message == nil || f.Reason == cue.Invalid || f.Reason == cue.NotFound
}

func hasSchema(call *run.Step) bool { return call.Definition != nil && call.Definition.Schema != nil }

// reportStruggle finds a run whose calls were turned down again and again. It may get past each, but seldom ends well.
// Outages do not count, since trying again is the right answer to them.
func (c *Case) reportStruggle() {
	const many = 3
	var refused []*cue.Failure
	for f := range c.Failures.All {
		// Calls made side by side are one try.
		if f.Step.Caller != nil && f.Step.Kind == run.ToolCall && !f.Reason.Passing() && (len(refused) == 0 || refused[len(refused)-1].Step.Caller != f.Step.Caller) {
			refused = append(refused, f)
		}
	}
	if len(refused) < many {
		return
	}
	first, last := refused[0], refused[len(refused)-1]
	c.report(Finding{
		Step: first.Step.Caller, Symptom: last.Step, Weight: Soft, Fault: verdict.FaultAgent, Problem: first.Step.Tool + " again and again",
		Summary:  fmt.Sprintf("%s made the first of %d calls that failed, with %s", Title(first.Step.Caller), len(refused), c.tool(first.Step)),
		Evidence: []string{c.errorEvidence(first), c.errorEvidence(last)},
	})
}
