package detect

import (
	"fmt"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// toolError finds tools that threw or returned an error, and says whether the run got past it.
var toolError = &Detector{Name: ToolError, needs: []need{needResults}, check: func(c *Case, _ float64) {
	for f := range c.Failures.All {
		step, weight := f.Step, c.weigh(f)
		if step.Kind == run.ModelCall || !c.wants(weight) {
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
		c.report(Finding{
			Step: step, Symptom: c.Run.AnswerStep, Weight: weight, Fault: verdict.FaultTool,
			Unsure:   f.Message == nil || f.Reason == cue.Invalid || f.Reason == cue.NotFound,
			Summary:  fmt.Sprintf("%s %s", c.tool(step), how),
			Evidence: []string{c.errorEvidence(f), c.aftermath(f)},
			Problem:  step.Tool + " " + c.wording(f),
		})
	}
}}
