package detect

import (
	"fmt"
	"time"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// retryStorm finds a passing error that is retried without backing off. The threshold is the number of failed tries.
var retryStorm = &Detector{Name: "retry_storm", Threshold: 4, check: func(c *Case, threshold float64) {
	var storms [][]*cue.Failure
	open := map[string]int{}
	for _, step := range c.Run.Steps {
		f := c.Failures.Of(step)
		if f == nil || !f.Reason.Passing() {
			if step.Kind != run.UserTurn {
				delete(open, step.Tool)
			}
			continue
		}
		if i, ok := open[step.Tool]; ok && isHastyRetry(storms[i], step) {
			storms[i] = append(storms[i], f)
		} else {
			open[step.Tool], storms = len(storms), append(storms, []*cue.Failure{f})
		}
	}
	for _, storm := range storms {
		if len(storm) >= max(2, int(threshold)) {
			c.reportStorm(storm)
		}
	}
}}

// isHastyRetry reports whether step follows the last try at once, or after a pause that has not grown.
func isHastyRetry(tries []*cue.Failure, step *run.Step) bool {
	const atOnce, longPause, growth = 100 * time.Millisecond, 5 * time.Second, 1.5
	last := tries[len(tries)-1].Step
	pause := step.Start.Sub(last.End)
	if pause < -time.Millisecond || pause > longPause || (step.Caller != nil && step.Caller == last.Caller && step.Arguments != last.Arguments) {
		return false
	}
	if len(tries) < 2 || pause < atOnce {
		return true
	}
	return pause.Seconds() < growth*last.Start.Sub(tries[len(tries)-2].Step.End).Seconds()
}

func (c *Case) reportStorm(storm []*cue.Failure) {
	first, last := storm[0], storm[len(storm)-1]
	blamed, what := storm[1].Step, "the model"
	if blamed.Kind != run.ModelCall {
		what = c.tool(blamed)
	}
	if blamed.Caller != nil {
		blamed = blamed.Caller
	}
	// The outage is the cause of a failure, which the storm only made worse. Once it has passed, the storm is what is left to mend.
	var before *run.Step
	if last.Retry != nil {
		before = first.Step
	}
	c.report(Finding{
		Before: before, Step: blamed, Symptom: last.Step, Weight: min(c.weigh(last), Soft), Fault: verdict.FaultAgent,
		Summary: fmt.Sprintf("%s was tried %d times in a row without backing off", what, len(storm)),
		Evidence: []string{
			fmt.Sprintf("steps %d to %d failed %d times in %s", first.Step.Number, last.Step.Number, len(storm), last.Step.End.Sub(first.Step.Start).Round(time.Millisecond)),
			c.errorEvidence(first), c.aftermath(last),
		},
		Problem: first.Step.Tool,
	})
}
