package fix

import (
	"fmt"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

func advise(name, format string, args ...any) []Fix {
	return []Fix{{Name: name, Summary: fmt.Sprintf(format, args...)}}
}

// advice is for the causes that no change to a prompt can cure. It returns nil for the others.
func (s subject) advice() []Fix {
	n := s.Step.Number
	var failure cue.Failure
	if s.Turn == nil && s.Failures.Of(s.Step) != nil {
		failure = *s.Failures.Of(s.Step)
	}
	switch {
	case s.Fault == verdict.FaultUser:
		return advise("confirm_with_user", "the user gave the value: when a tool rejects it, have the agent say so and ask again")
	case len(s.Harmful) > 0 && s.at != nil:
		return nil
	case s.Detector == "retry_storm", failure.Reason.Passing():
		return advise("retry_with_backoff", "retry step %d in code with a growing delay, and tell the user if it stays down", n)
	case failure.Reason == cue.Denied:
		return advise("check_access", "check the credentials and permissions that step %d runs with", n)
	case failure.Reason == cue.ContextLimit:
		return advise("shorten_input", "trim or summarise the history and long results before step %d, or use a model with a larger window", n)
	case s.Fault == verdict.FaultProvider, s.Step.Kind == run.ModelCall && failure.Step != nil && failure.Reason != cue.OutputLimit:
		return advise("check_request", "the provider did not serve step %d: check its model, parameters and content, and have a fallback", n)
	case s.Detector == "retrieval":
		return advise("check_index", "check that the index behind step %d holds the answer, and that its query finds it", n)
	case s.Detector == "memory":
		return advise("check_memory", "check that the store behind step %d replaces old values and shows its own writes", n)
	case s.Fault == verdict.FaultTool:
		return advise("repair_tool", "repair the tool behind step %d, starting from its recorded arguments", n)
	}
	return nil
}
