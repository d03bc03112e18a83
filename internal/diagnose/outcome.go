package diagnose

import (
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// outcome believes the user's own signals first, then hard evidence.
func outcome(c *detect.Case, findings []detect.Finding) verdict.Outcome {
	r := c.Run
	has := func(weight detect.Weight) bool {
		return slices.ContainsFunc(findings, func(f detect.Finding) bool { return f.Weight == weight })
	}
	passed := len(r.Signals) > 0
	switch {
	case slices.ContainsFunc(r.Signals, func(s run.Signal) bool { return s.Failed }):
		return verdict.OutcomeFailed
	case passed && (has(detect.Hard) || has(detect.Recovered)):
		return verdict.OutcomeRecovered
	case passed:
		return verdict.OutcomeOK
	case has(detect.Hard):
		return verdict.OutcomeFailed
	case c.Waits():
		return verdict.OutcomePaused
	case !r.Ended:
		return verdict.OutcomeIncomplete
	case has(detect.Soft):
		return verdict.OutcomeSuspect
	case has(detect.Recovered):
		return verdict.OutcomeRecovered
	case slices.ContainsFunc(findings, func(f detect.Finding) bool { return f.Undecided }):
		return verdict.OutcomeUnknown
	case r.Answer == nil && !slices.ContainsFunc(r.Steps, func(s *run.Step) bool { return s.Kind != run.UserTurn && s.Output != nil }):
		return verdict.OutcomeUnknown
	}
	return verdict.OutcomeOK
}

// bearsOn reports whether a finding is among the reasons for an outcome short of failure.
func bearsOn(outcome verdict.Outcome, f detect.Finding) bool {
	if outcome == verdict.OutcomeSuspect {
		return f.Weight == detect.Soft
	}
	return f.Weight == detect.Recovered || f.Weight == detect.Hard
}

// summaries stand where no step is blamed.
var summaries = map[verdict.Outcome]string{
	verdict.OutcomeOK:         "nothing was found",
	verdict.OutcomeFailed:     "the run failed, and none of its steps was recorded",
	verdict.OutcomePaused:     "the run is waiting for a person or a client-side tool",
	verdict.OutcomeIncomplete: "no end of the run was seen, and no evidence of failure",
	verdict.OutcomeUnknown:    "too little was recorded to tell",
}
