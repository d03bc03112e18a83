package detect

import (
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// reportIdleDeed finds an answer that reports a change which no call can have made.
func (c *Case) reportIdleDeed() {
	step, answer := c.Run.AnswerStep, c.Doc(c.Run.Answer)
	if step == nil || c.Run.LacksHistory() {
		return
	}
	const mostDeeds = 8
	read := 0
	for deed := range cue.Deeds(answer.Words) {
		if read++; read > mostDeeds {
			return
		}
		verb := answer.Spelling(deed.Word)
		tool := c.toolFor(deed, verb)
		unlisted := step.Offered == nil && deed.Own && dealings.At(deed.Following) > 0 && c.Run.Last(run.ToolCall) != nil
		if (tool == "" && !unlisted) || isDenied(answer, deed) {
			continue
		}
		if c.mayHaveDone(verb) || (!deed.Own && (!c.wasOrdered(tool, verb) || c.isReported(deed))) {
			return
		}
		weight := Soft
		if deed.Own && !c.GivesUp && namesObject(tool, deed.Following) {
			weight = Hard
		}
		end := deed.Following[min(len(deed.Following), 2*objectReach)-1].End()
		c.report(Finding{
			Step: step, Weight: weight, Unsure: true, Fault: verdict.FaultAgent, Problem: "success without " + tool,
			Summary:  fmt.Sprintf("%s reported a change, and never called %s", Title(step), c.name(tool, "a tool for it")),
			Evidence: []string{fmt.Sprintf("step %d answered %s", step.Number, c.excerpt(answer.Raw, int(deed.Start), end)), "no call of the run changed anything"},
		})
		return
	}
}

// Words alone do none of these, so they need a tool even where the trace does not list the tools.
var dealings = text.NewLexicon("booked, reserved, cancelled, canceled, refunded, rescheduled, emailed, placed your, placed the order, placed an order")

// toolFor is the name of the tool on offer that does the deed, or empty.
func (c *Case) toolFor(deed cue.Deed, verb string) string {
	if offered := c.Run.AnswerStep.Offered; offered != nil {
		for _, tool := range offered.Tools {
			if cue.IsDeedOf(tool.Name, verb) && (namesObject(tool.Name, deed.Following) || c.wasOrdered(tool.Name, verb)) {
				return tool.Name
			}
		}
	}
	return ""
}

// objectReach is how many words after a verb may name what it was done to.
const objectReach = 6

// namesObject reports whether words begin by naming what a tool acts on: the last word of its name.
func namesObject(tool string, words []text.Word) bool {
	name := text.NameWords(tool)
	return len(name) > 1 && slices.ContainsFunc(words[:min(len(words), objectReach)], func(w text.Word) bool { return w.Hash == name[len(name)-1].Hash })
}

// wasOrdered reports whether the user's last words ask for the deed, by its verb and the tool's object, and not whether it was done.
func (c *Case) wasOrdered(tool, verb string) bool {
	turn := c.Run.Last(run.UserTurn)
	if turn == nil {
		return false
	}
	request, name := c.Doc(turn.Output), text.NameWords(tool)
	return inquiries.At(request.Words) == 0 &&
		slices.ContainsFunc(request.Words, func(w text.Word) bool { return cue.IsPastOf(w, verb) }) &&
		slices.ContainsFunc(request.Words, func(w text.Word) bool { return w.Hash == name[len(name)-1].Hash })
}

var inquiries = text.NewLexicon("did, have, has, was, were, is, when, why, who, what, how")

// These make a deed a condition, a denial or a draft.
var unrealities = text.NewLexicon("no, not, nothing, none, once, if, when, after, until, before, whether, draft, below")

func isDenied(answer *text.Doc, deed cue.Deed) bool {
	at := len(answer.Words) - len(deed.Following)
	return unrealities.In(answer.Words[max(0, at-objectReach):min(len(answer.Words), at+objectReach)])
}

// mayHaveDone reports whether this turn did more than look things up, or an earlier one called a tool for the verb.
func (c *Case) mayHaveDone(verb string) bool {
	if slices.ContainsFunc(c.Run.Steps, func(s *run.Step) bool {
		// A replayed reply with no calls in it may stand for a turn whose calls were dropped.
		replays := slices.ContainsFunc(s.Context, func(m *run.Message) bool { return m.Role == run.RoleAssistant })
		return (replays && len(c.Run.Earlier) == 0) || (s.Kind != run.ModelCall && s.Kind != run.UserTurn && !s.IsAnswer && !cue.Reads(s))
	}) {
		return true
	}
	return slices.ContainsFunc(c.Run.Earlier, func(turn *run.Run) bool {
		return slices.ContainsFunc(turn.Steps, func(s *run.Step) bool { return cue.IsDeedOf(s.Tool, verb) })
	})
}

// isReported reports whether a result may tell of the deed, as one that was done before the run.
func (c *Case) isReported(deed cue.Deed) bool {
	stem := c.Doc(c.Run.Answer).Stem(deed.Word)
	return slices.ContainsFunc(c.Passages(), func(p flow.Passage) bool {
		doc := c.Doc(p.Text)
		return !p.Context && p.Step.Kind.Observes() && slices.ContainsFunc(doc.Words, func(w text.Word) bool { return doc.Stem(w) == stem })
	})
}
