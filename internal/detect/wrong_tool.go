package detect

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// wrongTool finds calls of a tool that does not exist, or was not offered.
var wrongTool = &Detector{Name: "wrong_tool", needs: []need{needMessages, needDefinitions}, check: func(c *Case, _ float64) {
	for _, step := range c.Run.Steps {
		if step.Caller == nil || step.IsAnswer || step.Caller.Offered.Find(step.Tool) != nil {
			continue
		}
		offered, f := step.Caller.Offered, c.Failures.Of(step)
		notOffered := offered != nil && !offered.Incomplete && len(step.Caller.Calls) > 0
		// Lists leave out the provider's own tools, so the call must also have been turned down.
		switch {
		case f != nil && (c.foundNoTool(f) || (notOffered && !f.Reason.Passing())):
		case f == nil && notOffered && c.wasBrushedOff(step):
			f = &cue.Failure{Step: step}
		default:
			continue
		}
		weight := c.weigh(f)
		if weight == Soft && f.Handling == cue.Doubtful && f.Bypass == nil && !c.answerUsesResults() {
			weight = Hard // That a tool does not exist is never what the user came to find out.
		}
		if !c.wants(weight) {
			continue
		}
		evidence := []string{fmt.Sprintf("step %d asked for %s", step.Caller.Number, c.quote(cmp.Or(step.Tool, "a tool")))}
		if notOffered {
			evidence = append(evidence, "the tools on offer were "+c.quote(toolNames(offered)))
		}
		c.report(Finding{
			Step: step.Caller, Symptom: step, Weight: weight, Fault: verdict.FaultAgent,
			Summary:  Title(step.Caller) + " asked for a tool that it does not have",
			Evidence: append(evidence, c.rejection(f)...), Problem: step.Tool,
		})
	}
}}

// wasBrushedOff reports whether the run's last call never ran, got a few words in reply at most, and led nowhere.
func (c *Case) wasBrushedOff(call *run.Step) bool {
	const fewWords = 40
	return call.SpanID.IsZero() && call.Kind == run.ToolCall && call.Caller == c.Run.Last(run.ToolCall).Caller &&
		c.cameToNothing() && len(c.Doc(call.Output).Words) <= fewWords && !c.Doc(call.Output).JSON
}

// foundNoTool reports whether a call failed because there is no such tool, whatever its arguments were.
func (c *Case) foundNoTool(f *cue.Failure) bool {
	return f.Reason == cue.UnknownTool || (f.Step.Caller.Offered.Find(f.Step.Tool) == nil && c.saysToolIsMissing(f))
}

// saysToolIsMissing reports whether an error says that the tool itself, and not something it looked for, was not found.
// A failed look-up in a table of tools says just the name.
func (c *Case) saysToolIsMissing(f *cue.Failure) bool {
	words := c.Doc(f.Message).Words
	name, found := text.Phrase(f.Step.Tool).Find(words)
	return found && (len(words) <= name.Count+1 && name.First+name.Count == len(words) || cue.SaysMissing(c.Doc(f.Message), f.Step.Tool))
}

func toolNames(tools *run.Toolset) string {
	names := make([]string, len(tools.Tools))
	for i, tool := range tools.Tools {
		names[i] = tool.Name
	}
	return strings.Join(names, ", ")
}

// rejection is the evidence that a call went wrong, and what came of it.
func (c *Case) rejection(f *cue.Failure) []string {
	if c.Failures.Of(f.Step) == nil {
		return []string{"the call never ran, and nothing came of the run"}
	}
	return []string{c.errorEvidence(f), c.aftermath(f)}
}
