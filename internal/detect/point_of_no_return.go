package detect

import (
	"cmp"
	"fmt"

	"github.com/culprit/culprit/internal/verdict"
)

// pointOfNoReturn finds the first call that changed something. If the run failed, that is where damage may have begun.
var pointOfNoReturn = &Detector{Name: "point_of_no_return", check: func(c *Case, _ float64) {
	c.reportUntoldAmount()
	for _, step := range c.Run.Steps {
		if c.Writes(step) && c.Failures.Worked(step) {
			blamed := cmp.Or(step.Caller, step)
			c.report(Finding{
				Step: blamed, Symptom: step, Weight: Hint, Fault: verdict.FaultAgent, Problem: step.Tool,
				Summary:  fmt.Sprintf("%s made the run's first change, with %s", Title(blamed), c.tool(step)),
				Evidence: []string{fmt.Sprintf("step %d, %s, is the first call that changed something", step.Number, c.tool(step))},
			})
			return
		}
	}
}}
