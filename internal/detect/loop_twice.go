package detect

import (
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// reportDoneTwice finds a change that was made again with the same arguments, where each made a record and the answer tells of only one.
func (c *Case) reportDoneTwice(first, second *run.Step) {
	if !c.Writes(first) || !c.Failures.Worked(first) || !c.Failures.Worked(second) || second.Caller == nil {
		return
	}
	told := func(made, other *run.Step) bool {
		return slices.ContainsFunc(c.Doc(made.Output).Values, func(v text.Value) bool {
			return v.Kind == text.Identifier && !slices.ContainsFunc(c.Doc(other.Output).Values, v.Same) && slices.ContainsFunc(c.Doc(c.Run.Answer).Values, v.Same)
		})
	}
	const mostValues = 64
	if max(len(c.Doc(first.Output).Values), len(c.Doc(second.Output).Values)) > mostValues || told(first, second) == told(second, first) {
		return
	}
	c.report(Finding{
		Step: second.Caller, Symptom: second, Weight: Soft, Fault: verdict.FaultAgent, Problem: first.Tool + " twice",
		Summary: fmt.Sprintf("%s made the same change a second time, with %s", Title(second.Caller), c.tool(second)),
		Evidence: []string{
			fmt.Sprintf("steps %d and %d both worked, with %s", first.Number, second.Number, c.quote(first.Arguments.Value)),
			"their results have different ids, and the answer gives only one",
		},
	})
}
