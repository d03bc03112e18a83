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
	const mostValues = 64
	a, b := c.Doc(first.Output).Values, c.Doc(second.Output).Values
	if max(len(a), len(b)) > mostValues {
		return
	}
	onlyIn := func(made, other []text.Value) []text.Value {
		return slices.DeleteFunc(slices.Clone(made), func(v text.Value) bool { return v.Kind != text.Identifier || slices.ContainsFunc(other, v.Same) })
	}
	told := func(v text.Value) bool { return slices.ContainsFunc(c.Doc(c.Run.Answer).Values, v.Same) }
	if a, b = onlyIn(a, b), onlyIn(b, a); len(a) == 0 || len(b) == 0 || slices.ContainsFunc(a, told) == slices.ContainsFunc(b, told) {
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
