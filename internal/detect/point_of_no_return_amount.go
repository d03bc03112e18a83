package detect

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

var chargeNames = text.NewLexicon("amount, total, charge, charged, fee, cost, refund")

// reportUntoldAmount finds a change that the user was consulted on, and that came to an amount which they never heard of.
// An agent that expected another amount has usually misjudged the change itself.
func (c *Case) reportUntoldAmount() {
	if c.Run.Answer == nil || !c.Over() {
		return
	}
	var told map[uint64]bool
	spoke, consulted := false, false
	for _, step := range c.Run.Steps {
		spoke = spoke || (step.Kind == run.ModelCall && step.Output != nil)
		consulted = consulted || (step.Kind == run.UserTurn && spoke)
		if !consulted || !c.Writes(step) || !c.Failures.Worked(step) {
			continue
		}
		for _, field := range c.Arguments(step.Output) {
			key, isNew := c.newAmount(field, step)
			if !isNew {
				continue
			}
			if told == nil {
				told = c.toldValues()
			}
			if !told[key] {
				blamed := cmp.Or(step.Caller, step)
				c.report(Finding{
					Step: blamed, Symptom: step, Weight: Soft, Fault: verdict.FaultAgent, Problem: step.Tool + " untold amount",
					Summary: fmt.Sprintf("%s made a change with %s whose amount the user was never told", Title(blamed), c.tool(step)),
					Evidence: []string{
						fmt.Sprintf("step %d's result has %s", step.Number, c.assignment(field)),
						"no message names that amount, before the change or after it",
					},
				})
				return
			}
		}
	}
}

// newAmount reports whether a field of step's result is a sum of money that first appears there.
func (c *Case) newAmount(field flow.Argument, step *run.Step) (key uint64, isNew bool) {
	if field.Type != gjson.Number || !field.Is(chargeNames) {
		return 0, false
	}
	number, _ := strconv.ParseFloat(field.Value, 64) // A number too large for it is no amount, and is found nowhere.
	v := text.Value{Kind: text.Figure, Key: text.FigureKey(number)}
	mayBeCount := number == math.Trunc(number) && !flow.Telling(text.Value{Kind: text.Figure, Number: math.Abs(number)})
	origin, found := c.First(v)
	return v.Key, found && !mayBeCount && origin.Step == step
}

// toldValues holds all that the models wrote in words. Results often count in cents, so each figure stands for that too.
func (c *Case) toldValues() map[uint64]bool {
	told := map[uint64]bool{}
	add := func(t *run.Text) {
		for _, v := range c.Doc(t).Values {
			if v.Kind == text.Figure {
				told[v.Key], told[text.FigureKey(100*v.Number)] = true, true
			}
		}
	}
	for _, step := range c.Run.Steps {
		if step.Kind == run.ModelCall {
			add(step.Output)
		}
	}
	add(c.Run.Answer)
	return told
}
