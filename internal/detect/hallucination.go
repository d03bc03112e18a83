package detect

import (
	"fmt"

	"github.com/culprit/culprit/internal/verdict"
)

// hallucination finds statements of the answer that have no source or go against theirs, and success reported after a failed write.
var hallucination = &Detector{Name: "hallucination", needs: []need{needMessages, needResults}, check: func(c *Case, _ float64) {
	step, answer := c.Run.AnswerStep, c.Run.Answer.String()
	for _, claim := range c.Claims {
		if claim.Label == verdict.Supported {
			continue
		}
		finding := Finding{
			Step: step, Weight: Soft, Fault: verdict.FaultAgent, Problem: string(claim.Label),
			Summary:  Title(step) + " stated something that no source supports",
			Evidence: []string{fmt.Sprintf("step %d answered %s", step.Number, c.excerpt(answer, claim.Start, claim.End))},
		}
		if claim.Certain {
			finding.Weight = Hard
		}
		source := claim.Source
		switch {
		case claim.FailedWrite != nil:
			finding.Summary = fmt.Sprintf("%s reported success although %s had failed", Title(step), c.tool(claim.FailedWrite))
			finding.Evidence = append(finding.Evidence, c.errorEvidence(c.Failures.Of(claim.FailedWrite)))
			finding.Problem = "success " + claim.FailedWrite.Tool
		case (claim.Label == verdict.Contradicted || claim.Label == verdict.Stale) && source.Text != nil:
			finding.Summary = Title(step) + " stated something that its source contradicts"
			if claim.Label == verdict.Stale {
				finding.Summary = Title(step) + " stated something that a newer source has replaced"
			}
			finding.Evidence = append(finding.Evidence, fmt.Sprintf("%s does not match step %d, which says %s",
				c.excerpt(answer, claim.AtStart, claim.AtEnd), source.Step.Number, c.excerpt(source.Text.Value, source.Start, source.End)))
			finding.Problem += " " + source.Step.Tool
		default:
			finding.Evidence = append(finding.Evidence, c.excerpt(answer, claim.AtStart, claim.AtEnd)+" is in none of the run's sources")
		}
		c.report(finding)
	}
}}
