package replay

import (
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/verdict"
)

// Outcome says how one try went.
type Outcome string

// The outcomes.
const (
	// Passed: the problem is gone, nothing new was found, the run finished and the user's test passed.
	Passed Outcome = "passed"
	// EndedEarly: the try got past the problem, and could not be followed to its end.
	EndedEarly Outcome = "ended_early"
	// Recurred: the blamed problem came again.
	Recurred Outcome = "recurred"
	// NewProblem: something else went wrong.
	NewProblem Outcome = "new_problem"
	TestFailed Outcome = "test_failed"
	// Inconclusive: the try shows nothing about the problem.
	Inconclusive Outcome = "inconclusive"
	// Broken: the model or the agent could not be used, so further tries are pointless.
	Broken Outcome = "error"
)

// Try is one replay of a run. Its text is masked.
type Try struct {
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
	// Calls counts the model calls that went live.
	Calls  int `json:"model_calls"`
	Tokens int `json:"tokens"`
	// Departures say where the agent left the recording before the fork.
	Departures []string `json:"departures,omitempty"`
	// Withheld names the tool that the try was stopped from calling.
	Withheld string `json:"withheld,omitempty"`

	answer string
	// doubt says why only the user's test can tell that a try which passed was good.
	doubt string
}

func (t *Try) end(outcome Outcome, format string, args ...any) {
	t.Outcome, t.Detail = outcome, fmt.Sprintf(format, args...)
}

// Result says what the tries show about a fix.
type Result string

// The results.
const (
	Proven        Result = "proven"
	StepFixed     Result = "step_fixed"
	NotFixed      Result = "not_fixed"
	NotReproduced Result = "not_reproduced"
	Untested      Result = "untested"
)

// Trial is a fix and what came of it.
type Trial struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Reason string `json:"reason"`
	verdict.Suggestion
	// Tries is empty unless the control failed every time.
	Tries []Try `json:"tries"`
	// Control holds the tries with no fix, from the same step.
	Control []Try `json:"control"`
}

// Report is the replay of one run.
type Report struct {
	Schema   int    `json:"schema"`
	TraceID  string `json:"trace_id"`
	Category string `json:"category"`
	Problem  string `json:"problem"`
	Summary  string `json:"summary"`
	// Model is the one that was asked for. A result holds for no other.
	Model string `json:"model,omitempty"`
	// Mode is trace or agent.
	Mode string `json:"mode"`
	// Caveats say how the replay differs from the run.
	Caveats []string `json:"caveats,omitempty"`
	Fixes   []Trial  `json:"fixes"`
}

func count(tries []Try, outcomes ...Outcome) (n int) {
	for _, t := range tries {
		if slices.Contains(outcomes, t.Outcome) {
			n++
		}
	}
	return n
}

func firstOf(tries []Try, outcomes ...Outcome) Try {
	return tries[slices.IndexFunc(tries, func(t Try) bool { return slices.Contains(outcomes, t.Outcome) })]
}

// judgeControl returns no result when the control failed every time, and so the fix is worth trying.
func judgeControl(control []Try) (Result, string) {
	if n := count(control, Passed, EndedEarly, NewProblem); n > 0 {
		reason := fmt.Sprintf("with no fix, the problem stayed away in %d of %d tries", n, len(control))
		if count(control, NewProblem) > 0 {
			reason += ", though something else went wrong: " + firstOf(control, NewProblem).Detail
		}
		return NotReproduced, reason
	}
	if count(control, Inconclusive, Broken) > 0 {
		return Untested, "with no fix, " + firstOf(control, Inconclusive, Broken).Detail
	}
	return "", ""
}

// judgeFix needs a control that failed every time.
func judgeFix(tries, control []Try) (Result, string) {
	failures := []Outcome{Recurred, NewProblem, TestFailed}
	switch {
	case count(tries, failures...) > 0:
		return NotFixed, fmt.Sprintf("%d of %d tries failed: %s", count(tries, failures...), len(tries), firstOf(tries, failures...).Detail)
	case count(tries, Inconclusive, Broken) > 0:
		return Untested, firstOf(tries, Inconclusive, Broken).Detail
	case count(tries, Passed) == len(tries):
		return Proven, fmt.Sprintf("all %d tries passed, and all %d failed with no fix", len(tries), len(control))
	case count(control, Recurred) < len(control):
		return Untested, "only the test tells the fix from the control, and a try ended before it: " + firstOf(tries, EndedEarly).Detail
	}
	return StepFixed, fmt.Sprintf("all %d tries got past the problem, and none did with no fix; %s", len(tries), firstOf(tries, EndedEarly).Detail)
}
