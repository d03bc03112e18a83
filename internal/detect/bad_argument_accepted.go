package detect

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// objection is what speaks against an argument that the tool accepted.
type objection struct{ problem, summary, evidence string }

// reportAccepted looks at the calls that changed something and were accepted. A look-up that works proves its arguments right.
func (c *Case) reportAccepted() {
	// Setting a change against the user's request reads the whole run, so it is done for only so many.
	const mostCompared = 64
	var request *text.Doc
	compared := 0
	for _, step := range c.Run.Steps {
		if step.Kind == run.UserTurn {
			request = c.Doc(step.Output)
		}
		if step.Caller == nil || !c.Writes(step) || !c.Failures.Worked(step) || !c.wants(Soft) {
			continue
		}
		if compared++; compared > mostCompared {
			request = nil
		}
		for _, a := range c.Arguments(step.Arguments) {
			against, found := c.objectTo(a, step, request)
			if !found {
				continue
			}
			blamed := step.Caller
			if origin, found := c.Trace(a.Value, step.Caller); found && origin.Turn == nil && !origin.Supplied() {
				blamed = origin.Step
			}
			c.report(Finding{
				Step: blamed, Symptom: step, Weight: Soft, Fault: verdict.FaultAgent,
				Summary:  fmt.Sprintf("%s gave %s %s: %s", Title(blamed), c.tool(step), against.summary, c.name(withoutIndexes(a.Path), "an argument")),
				Evidence: []string{fmt.Sprintf("step %d wrote %s", step.Caller.Number, c.assignment(a)), against.evidence},
				Problem:  step.Tool + " " + withoutIndexes(a.Path) + " " + against.problem, Argument: a.Path,
			})
			break
		}
	}
}

func (c *Case) objectTo(a flow.Argument, call *run.Step, request *text.Doc) (objection, bool) {
	const longestValue = 80
	if gap := c.unfilled(a, call); gap != "" {
		return objection{"unfilled", "a text with a gap in it", c.quote(gap) + " was never filled in"}, true
	}
	if c.isInvented(a, call.Caller) {
		return objection{"invented", "a value that nobody supplied", "that value is in no message of the user, no result and no instruction"}, true
	}
	if request == nil || len(a.Value) > longestValue || c.Run.Answer == nil {
		return objection{}, false
	}
	values := text.Scan(a.Value).Values
	if len(values) == 0 {
		return objection{}, false
	}
	origin, supplied := c.Source(values[0], call.Caller)
	if !supplied {
		if asked, found := c.displaced(a, values[0], call, request); found {
			return objection{"changed", "another value than the user asked for", "the user and the answer both say " + c.quote(request.Source(asked))}, true
		}
	} else if !origin.Context && origin.Step.Kind.Observes() && (a.Is(identifierNames) || isIdentifier(a.Value)) {
		answer := c.Doc(c.Run.Answer).Words
		if mixup, found := c.MixedUp(values[0], origin.Text, request.Words, c.spoken()...); found && text.NewLexicon(mixup.Name, mixup.Name+"'s").In(answer) && !c.isPassed(mixup.Meant.Value) {
			return objection{"mixed up", "the id of another record", fmt.Sprintf("the user and the answer speak of %s, which step %d lists with %s",
				c.quote(mixup.Name), origin.Step.Number, c.assignment(mixup.Meant))}, true
		}
	}
	return objection{}, false
}

// spoken is all that the user and the models said in words.
func (c *Case) spoken() [][]text.Word {
	if c.speech != nil {
		return c.speech
	}
	for _, p := range c.Passages() {
		if fromUser(p) || (p.Step.Kind == run.ModelCall && p.Text == p.Step.Output) {
			c.speech = append(c.speech, c.Doc(p.Text).Words)
		}
	}
	return c.speech
}

// isPassed reports whether any change was given this value.
func (c *Case) isPassed(value string) bool {
	return slices.ContainsFunc(c.Run.Steps, func(s *run.Step) bool { return c.Writes(s) && strings.Contains(s.Arguments.String(), value) })
}

var quantityNames = text.NewLexicon("quantity, qty, count, seats, guests, people, units, nights, tickets, passengers")

// displaced finds the date or quantity that the user gave and the answer repeats, where the call has written, which is neither's, in its place.
func (c *Case) displaced(a flow.Argument, written text.Value, call *run.Step, request *text.Doc) (text.Value, bool) {
	isIn := func(t *run.Text, v text.Value) bool { return slices.ContainsFunc(c.Doc(t).Values, v.Same) }
	isQuantity := written.Kind == text.Figure && a.Is(quantityNames) && written.Number > 1
	if (written.Kind != text.Date && !isQuantity) || isIn(c.Run.Answer, written) {
		return text.Value{}, false
	}
	var candidates []text.Value
	for _, v := range request.Values {
		if v.Kind == written.Kind && !v.Alternative {
			candidates = append(candidates, v)
		}
	}
	if len(candidates) != 1 {
		return text.Value{}, false
	}
	asked := candidates[0]
	// Packs multiply a quantity, and a time zone moves a date by a day.
	near := math.Mod(max(written.Number, asked.Number), min(written.Number, asked.Number)) == 0
	if !isQuantity {
		askedMonth, askedDay := asked.Day()
		month, day := written.Day()
		near = month == askedMonth && max(day-askedDay, askedDay-day) <= 1
	}
	return asked, !near && isIn(c.Run.Answer, asked) && !isIn(call.Output, asked) &&
		!slices.ContainsFunc(c.Run.Steps, func(s *run.Step) bool { return c.Writes(s) && isIn(s.Arguments, asked) })
}

var templated = text.NewLexicon("template, code, html, path, file")

// unfilled returns a template's slot, or a program's word for a missing value, in something that is sent to people.
func (c *Case) unfilled(a flow.Argument, call *run.Step) string {
	const longestSlot = 40
	gap := ""
	if _, rest, found := strings.Cut(a.Value, "{{"); found {
		if name, _, closed := strings.Cut(rest, "}}"); closed && len(name) <= longestSlot {
			gap = "{{" + name + "}}"
		}
	}
	for _, stand := range [...]string{"[object Object]", "[Your Name]"} {
		if strings.Contains(a.Value, stand) {
			gap = stand
		}
	}
	if gap == "" || !cue.Sends(call) || templated.In(text.NameWords(call.Tool+" "+a.Path)) || strings.Contains(a.Value, "`") {
		return ""
	}
	// The user or the tool's own description may have asked for the slot.
	if slices.ContainsFunc(c.Passages(), func(p flow.Passage) bool {
		return (p.Context || fromUser(p)) && strings.Contains(p.Text.Value, gap[:2])
	}) {
		return ""
	}
	return gap
}
