package detect

import (
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// runStatus finds provider errors, step limits, time-outs and runs that end with no answer.
var runStatus = &Detector{Name: "run_status", needs: []need{needEnd}, check: func(c *Case, _ float64) {
	for f := range c.Failures.All {
		if f.Step.Kind == run.ModelCall {
			c.reportModelError(f)
		}
	}
	last := c.Run.Last(run.ModelCall)
	switch {
	case c.Run.Error != nil:
		c.reportRunError(last)
	case last == nil || !c.Run.Ended || !c.Over() || c.Failures.Of(last) != nil:
	case last.Finish == run.FinishFiltered:
		c.report(Finding{
			Step: last, Weight: Hard, Fault: verdict.FaultProvider, Problem: "filtered",
			Summary:  "the provider's filter blocked " + Title(last),
			Evidence: []string{fmt.Sprintf("step %d's finish reason names a content filter", last.Number)},
		})
	case len(last.Calls) == 0 && last == c.Run.AnswerStep && isWrittenCall(c.Doc(c.Run.Answer), last.Offered):
		c.report(Finding{
			Step: last, Weight: Hard, Fault: verdict.FaultAgent, Problem: "call as text",
			Summary:  Title(last) + " wrote a tool call as text, so it never ran",
			Evidence: []string{fmt.Sprintf("step %d answered %s", last.Number, c.quote(c.Run.Answer.Value))},
		})
	case len(last.Calls) == 0 && last == c.Run.AnswerStep && last.Offered != nil && onlyAnnounces(c.Doc(c.Run.Answer)):
		c.report(Finding{
			Step: last, Weight: Soft, Fault: verdict.FaultAgent, Problem: "announced",
			Summary:  Title(last) + " announced a look-up, and the run ended without it",
			Evidence: []string{fmt.Sprintf("step %d answered %s, and asked for no tool", last.Number, c.quote(c.Run.Answer.Value))},
		})
	case c.Run.Answer == nil && last.Blank && len(last.Calls) == 0:
		c.reportBlank(last)
	case c.Run.Answer == nil && len(last.Calls) > 0 && !c.Waits() && !slices.ContainsFunc(last.Callees, c.endsRun):
		c.report(Finding{
			Step: last, Weight: Soft, Fault: verdict.FaultAgent, Problem: "no answer",
			Summary:  "the run ended with no answer",
			Evidence: []string{fmt.Sprintf("step %d asked for a tool, and no model call read the result", last.Number)},
		})
	}
}}

// reportBlank speaks only where the blank is the model's, and not the recording's: other content is there, and no tokens were spent on it.
func (c *Case) reportBlank(last *run.Step) {
	const fewTokens = 4
	hasContent := slices.ContainsFunc(c.Run.Steps, func(s *run.Step) bool { return s.Output != nil })
	if !hasContent || last.OutputTokens > fewTokens || last.Finish == run.FinishLength || c.Run.Paused {
		return
	}
	weight := Hard
	if last.Finish == run.FinishUnknown {
		weight = Soft // A stream that was not recorded looks the same.
	}
	for _, step := range slices.Backward(c.Run.Steps) {
		if step.Kind == run.UserTurn {
			break
		}
		if step.Kind == run.ModelCall && step.Output != nil {
			weight = Soft // The user may have been told already.
		} else if c.endsRun(step) && c.Failures.Worked(step) {
			return
		}
	}
	// A framework may ask again after a blank, and get another.
	for _, step := range slices.Backward(c.Run.Steps[:last.Number-1]) {
		if step.Kind != run.ModelCall || !step.Blank || step.Error != nil || step.Agent != last.Agent {
			break
		}
		last = step
	}
	c.report(Finding{
		Step: last, Weight: weight, Fault: verdict.FaultAgent, Problem: "blank answer",
		Summary:  Title(last) + " gave a blank answer",
		Evidence: []string{fmt.Sprintf("step %d's reply was recorded, and holds neither text nor a call", last.Number)},
	})
}

// Waits reports whether the run has stopped to wait for a person, or for a tool that its client runs.
func (c *Case) Waits() bool {
	r, last := c.Run, c.Run.Last(run.ModelCall)
	if r.Paused {
		return r.Answer == nil || (last != nil && len(last.Calls) > 0)
	}
	return r.Ended && r.Error == nil && last != nil && slices.ContainsFunc(last.Callees, func(s *run.Step) bool {
		return s.Unanswered || cue.AsksApproval(c.Doc(s.Output))
	})
}

// endsRun reports whether a call can be what the run was for.
func (c *Case) endsRun(call *run.Step) bool { return call.Kind == run.Handoff || c.Writes(call) }

func (c *Case) weighModel(f *cue.Failure) Weight {
	switch {
	case f.Retry != nil:
		return Recovered
	case !c.Over():
		return Hint
	case c.cameToNothing():
		return Hard
	}
	return Soft
}

func (c *Case) reportModelError(f *cue.Failure) {
	fault, how := verdict.FaultProvider, "failed at the provider"
	switch f.Reason {
	case cue.Timeout:
		how = "timed out"
	case cue.Transient:
		how = "found the provider unavailable, or was rate-limited"
	case cue.Invalid, cue.WrongType, cue.Denied, cue.NotFound, cue.ContextLimit:
		fault, how = verdict.FaultAgent, "was refused by the provider"
	}
	c.report(Finding{
		Step: f.Step, Weight: c.weighModel(f), Fault: fault, Problem: "provider " + c.wording(f),
		Summary: Title(f.Step) + " " + how, Evidence: []string{c.errorEvidence(f), c.aftermath(f)},
	})
}

// reportRunError speaks only for an error that no other finding explains, since a thrown error marks every span on its way out.
func (c *Case) reportRunError(lastModel *run.Step) {
	if slices.ContainsFunc(c.findings, func(f Finding) bool { return f.Weight == Hard }) {
		return
	}
	r := c.Run
	reason := cue.ReasonOf(c.Doc(r.Error.Message), r.Error.Type)
	finding := Finding{
		Weight: Hard, Fault: verdict.FaultAgent, Unsure: true, Summary: "the run ended with an error",
		Evidence: []string{"the run's span is marked as an error"},
		Problem:  "run " + c.wording(&cue.Failure{Step: &run.Step{}, Message: r.Error.Message}),
	}
	if r.Error.Message != nil {
		finding.Evidence[0] = "the run ended with " + c.quote(r.Error.Message.Value)
	}
	switch endsWithModel := lastModel != nil && !slices.ContainsFunc(r.After(lastModel), func(s *run.Step) bool { return !s.IsAnswer }); {
	case reason == cue.StepLimit:
		finding.Step, finding.Summary = lastModel, "the run reached its step limit"
	case reason == cue.OutputLimit && lastModel != nil:
		finding.Step, finding.Summary = lastModel, Title(lastModel)+" was cut off at the token limit"
	case endsWithModel && !reason.Passing() && reason != cue.ContextLimit:
		finding.Step = lastModel
		finding.Evidence = append(finding.Evidence, fmt.Sprintf("the error came straight after step %d's reply", lastModel.Number))
	case reason == cue.Timeout:
		finding.Fault, finding.Summary = verdict.FaultNone, "the run timed out"
	default:
		finding.Fault = verdict.FaultNone
	}
	c.report(finding)
}
