package detect

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// contextWindow finds input near or past a model's limit, and output that was cut off. The threshold is the share
// of the window from which input counts as near.
var contextWindow = &Detector{Name: "context_window", Threshold: 0.9, needs: []need{needFinish, needTokens}, check: func(c *Case, threshold float64) {
	last, warned := c.Run.Last(run.ModelCall), false
	for _, step := range c.Run.Steps {
		if step.Kind != run.ModelCall {
			continue
		}
		finding := Finding{Step: step, Weight: Recovered, Fault: verdict.FaultAgent}
		if step == last && c.Over() {
			finding.Weight = Hard
		}
		f, window := c.Failures.Of(step), windowOf(step.Model)
		switch {
		case f != nil && f.Reason == cue.ContextLimit:
			finding.Weight, finding.Problem = c.weighModel(f), "input"
			finding.Summary = Title(step) + " was sent more than the model can read"
			finding.Evidence = []string{c.errorEvidence(f)}
		case isCutOff(step) || (f != nil && f.Reason == cue.OutputLimit):
			finding.Problem, finding.Summary = "output", Title(step)+" was cut off at the token limit"
			finding.Evidence = []string{fmt.Sprintf("step %d stopped because it had reached the limit on its output", step.Number)}
			if output := step.Output.String(); output != "" {
				const ending = 60
				finding.Evidence = append(finding.Evidence, "it ends "+c.excerpt(output, max(0, len(output)-ending), len(output)))
			}
			if len(step.Callees) > 0 && c.Failures.Of(step.Callees[len(step.Callees)-1]) != nil {
				finding.Weight = c.weigh(c.Failures.Of(step.Callees[len(step.Callees)-1]))
			}
		case step == c.Run.AnswerStep && step.Finish == run.FinishUnknown && endsMidSentence(step.Output.String()):
			finding.Weight, finding.Problem, finding.Summary = Soft, "output", Title(step)+" may have been cut off"
			finding.Evidence = []string{fmt.Sprintf("step %d stops in the middle of a sentence, and its finish reason was not recorded", step.Number)}
		case !warned && window > 0 && float64(step.InputTokens) >= threshold*float64(window) && step.InputTokens <= window:
			warned, finding.Weight, finding.Problem = true, Hint, "near"
			finding.Summary = Title(step) + " nearly filled the model's context window"
			finding.Evidence = []string{fmt.Sprintf("step %d read %d tokens of about %d", step.Number, step.InputTokens, window)}
		default:
			continue
		}
		c.report(finding)
	}
}}

func isCutOff(step *run.Step) bool {
	// A limit of a few tokens is how a classifier is asked for one word.
	const tinyLimit = 8
	if step.MaxTokens > 0 && step.MaxTokens <= tinyLimit {
		return false
	}
	return step.Finish == run.FinishLength || (step.Finish == run.FinishUnknown && step.MaxTokens > 0 && step.OutputTokens >= step.MaxTokens)
}

// endsMidSentence reports whether a paragraph that closes its other sentences leaves the last one open.
func endsMidSentence(answer string) bool {
	paragraph := answer[strings.LastIndexByte(answer, '\n')+1:]
	closed := strings.LastIndex(paragraph, ". ")
	open := strings.Fields(paragraph[closed+1:])
	const shortestSentence, signOff = 12, 2
	return closed >= shortestSentence && len(open) > signOff && unicode.IsLetter(rune(paragraph[0])) &&
		!strings.ContainsFunc(open[len(open)-1], func(r rune) bool { return r < 'a' || r > 'z' })
}

// windowOf is the usual context window of a family of models, or 0. It only ever leads to a hint.
func windowOf(model string) int {
	for _, family := range [...]struct {
		name   string
		tokens int
	}{{"gpt-3.5", 16_385}, {"gpt-4o", 128_000}, {"gpt-4-turbo", 128_000}, {"gpt-4.1", 1_047_576}, {"claude", 200_000}, {"gemini", 1_048_576}} {
		if strings.Contains(model, family.name) {
			return family.tokens
		}
	}
	return 0
}
