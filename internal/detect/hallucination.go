package detect

import (
	"fmt"
	"sort"
	"strings"

	"github.com/culprit/culprit/internal/claim"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// hallucination finds statements of the answer that have no source or go against theirs, and a change
// that is reported though it failed or was never asked for.
var hallucination = &Detector{Name: Hallucination, needs: []need{needMessages, needResults}, check: func(c *Case, _ float64) {
	c.reportIdleDeed()
	step, answer := c.Run.AnswerStep, c.Run.Answer.String()
	for _, stated := range c.Claims {
		if stated.Label == verdict.Supported {
			continue
		}
		finding := Finding{
			Step: step, Weight: weightOf(stated), Fault: verdict.FaultAgent, Problem: string(stated.Label),
			Summary:  Title(step) + " stated something that no source supports",
			Evidence: []string{fmt.Sprintf("step %d answered %s", step.Number, c.excerpt(answer, stated.Start, stated.End))},
		}
		source := stated.Source
		switch {
		case stated.FailedWrite != nil:
			finding.Summary = fmt.Sprintf("%s reported success although %s had failed", Title(step), c.tool(stated.FailedWrite))
			finding.Evidence = append(finding.Evidence, c.errorEvidence(c.Failures.Of(stated.FailedWrite)))
			finding.Problem = "success " + stated.FailedWrite.Tool
		case (stated.Label == verdict.Contradicted || stated.Label == verdict.Stale) && source.Text != nil:
			finding.Summary = Title(step) + " stated something that its source contradicts"
			if stated.Label == verdict.Stale {
				finding.Summary = Title(step) + " stated something that a newer source has replaced"
			}
			finding.Evidence = append(finding.Evidence, fmt.Sprintf("%s does not match step %d, which says %s",
				c.excerpt(answer, stated.AtStart, stated.AtEnd), source.Step.Number, c.excerpt(source.Text.Value, source.Start, source.End)))
			finding.Problem += " " + source.Step.Tool
		default:
			finding.Evidence = append(finding.Evidence, c.excerpt(answer, stated.AtStart, stated.AtEnd)+" is in none of the run's sources")
		}
		if writer := c.firstWriter(stated); writer != nil {
			finding.Summary = strings.Replace(finding.Summary, Title(step), Title(writer), 1)
			finding.Step, finding.Symptom = writer, step
			finding.Evidence = append(finding.Evidence, fmt.Sprintf("step %d wrote it first", writer.Number))
		}
		c.report(finding)
	}
}}

// firstWriter is the earlier model call that made up the value which the answer only repeats, or nil.
func (c *Case) firstWriter(stated claim.Claim) *run.Step {
	values := c.Doc(c.Run.Answer).Values
	i := sort.Search(len(values), func(i int) bool { return int(values[i].End) > stated.AtStart })
	if stated.Basis != claim.Value || i == len(values) || int(values[i].Start) >= stated.AtEnd || !flow.Telling(values[i]) {
		return nil
	}
	if origin, found := c.First(values[i]); found && !origin.Supplied() && origin.Step.Number < c.Run.AnswerStep.Number {
		return origin.Step
	}
	return nil
}

func weightOf(stated claim.Claim) Weight {
	switch {
	case stated.Certain:
		return Hard
	case stated.Weak:
		return Hint
	}
	return Soft
}
