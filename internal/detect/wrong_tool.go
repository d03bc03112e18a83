package detect

import (
	"fmt"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// wrongTool finds calls of a tool that does not exist, or was not offered.
var wrongTool = &Detector{Name: "wrong_tool", needs: []need{needMessages, needDefinitions}, check: func(c *Case, _ float64) {
	for f := range c.rejectedCalls {
		step := f.Step
		offered := step.Caller.Offered
		notOffered := offered != nil && !offered.Incomplete && len(step.Caller.Calls) > 0 && offered.Find(step.Tool) == nil
		// A tool that ran and failed exists, though the list may leave it out: providers have tools of their own.
		refused := f.Reason == cue.UnknownTool || (notOffered && !f.Reason.Passing()) || (offered == nil && c.calledMissing(f))
		if !refused || offered.Find(step.Tool) != nil {
			continue
		}
		evidence := []string{fmt.Sprintf("step %d asked for %s", step.Caller.Number, c.quote(step.Tool))}
		if notOffered {
			evidence = append(evidence, "the tools on offer were "+c.quote(toolNames(offered)))
		}
		c.report(Finding{
			Step: step.Caller, Symptom: step, Weight: c.weigh(f), Fault: verdict.FaultAgent,
			Summary:  Title(step.Caller) + " asked for a tool that it does not have",
			Evidence: append(evidence, c.rejection(f)...), Problem: step.Tool,
		})
	}
}}

// calledMissing reports whether an error says that the tool itself, and not something it looked for, was not found.
func (c *Case) calledMissing(f *cue.Failure) bool {
	words := c.Doc(f.Message).Words
	name, found := text.Phrase(f.Step.Tool).Find(words)
	return found && f.Reason == cue.NotFound && missing.At(words[name.First+name.Count:]) > 0
}

var missing = text.NewLexicon("not found, is not found, was not found, does not exist, doesn't exist, is not defined, is unknown")

func toolNames(tools *run.Toolset) string {
	names := make([]string, len(tools.Tools))
	for i, tool := range tools.Tools {
		names[i] = tool.Name
	}
	return strings.Join(names, ", ")
}

// rejectedCalls yields the calls of a model that failed and, in a run that died, those that never came back.
func (c *Case) rejectedCalls(yield func(*cue.Failure) bool) {
	last := c.Run.Last(run.ModelCall)
	for _, step := range c.Run.Steps {
		f := c.Failures.Of(step)
		if f == nil && step.Unanswered && step.Caller == last && !c.Run.Ended {
			f = &cue.Failure{Step: step}
		}
		if f != nil && step.Caller != nil && c.wants(c.weigh(f)) && !yield(f) {
			return
		}
	}
}

// rejection is the evidence that a call went wrong, and what came of it.
func (c *Case) rejection(f *cue.Failure) []string {
	if c.Failures.Of(f.Step) == nil {
		return []string{"no result followed, and the run never ended"}
	}
	return []string{c.errorEvidence(f), c.aftermath(f)}
}
