package rank

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

type feature int

const (
	finding feature = iota
	unsupportedClaim
	standingChange
	acceptedChange
	earlyChange
	troubledChange
	failure
	fatalResult
	unusedResult
	pretence
	newValue
	firstNames
	answerOrigin
	lastReading
	conclusion
	afterStall
	featureCount
)

// features says what each is called in a weights file and what it means. One that fades counts in full for
// the first step that has it, half for the second, and so on: later steps are more often effects than causes.
var features = [featureCount]struct {
	name, meaning string
	// clears is set on a feature that speaks for the step.
	fades, clears bool
	// evidence takes the number of the step where the sign was seen, and perhaps a quotation.
	// It is empty where a finding or another feature says the same.
	evidence string
}{
	finding:          {name: "finding", meaning: "a detector suspects it, for more than an error or a claim"},
	unsupportedClaim: {name: "unsupported_claim", meaning: "it wrote a claim of the answer that the sources do not bear out, with no failure to force a guess"},
	standingChange:   {name: "standing_change", meaning: "it asked for a change, other than one that failed and was retried"},
	acceptedChange: {
		name: "accepted_change", meaning: "it made a change that worked",
		evidence: "step %d changed something outside the run: %s",
	},
	earlyChange: {name: "early_change", meaning: "a standing change, fading with each one", fades: true},
	troubledChange: {
		name: "troubled_change", meaning: "its change was turned down for good, stood in the way of a later one, or was made again",
		evidence: "step %d's change met with trouble: %s",
	},
	failure: {
		name: "failure", meaning: "it or its call failed, found nothing, or searched for the wrong thing; fades", fades: true,
		evidence: "step %d failed, or came back empty",
	},
	fatalResult: {
		name: "fatal_result", meaning: "the model call that read its result was refused",
		evidence: "step %d was given the result, and the provider refused it",
	},
	unusedResult: {
		name: "unused_result", meaning: "no later step used a value from its look-up; fades", fades: true,
		evidence: "no later step used a figure, date, id or address from step %d's result",
	},
	pretence: {
		name: "pretence", meaning: "it speaks of assumed or made-up data; fades", fades: true,
		evidence: "step %d speaks of something assumed or made up: %s",
	},
	newValue: {
		name: "new_value", meaning: "it wrote a figure, date, id or address that nothing had supplied",
		evidence: "step %d wrote %s, which nothing before it had supplied",
	},
	firstNames: {
		name: "first_names", meaning: "it was the first to pick names out of a result",
		evidence: "step %d chose what to take from the results: it was the first to name %s",
	},
	answerOrigin: {
		name: "answer_origin", meaning: "the share of the answer's words that it wrote first",
		evidence: "words of the final answer were first written in step %d",
	},
	lastReading: {
		name: "last_reading", meaning: "it read the last look-up and searched no further, in a run that changed nothing",
		evidence: "step %d read the last result, and searched no further",
	},
	conclusion: {
		name: "conclusion", meaning: "it is the answer, and all the steps before it only gathered",
		evidence: "the steps before it only gathered facts; step %d alone drew a conclusion from them",
	},
	afterStall: {name: "after_stall", meaning: "it came after a look-up that brought nothing new", clears: true},
}

// Prior counts every feature the same. Each is there for a reason, so one that few labelled runs show should keep a say.
func Prior() (prior Weights) {
	for f := range featureCount {
		if prior[f] = 1; features[f].clears {
			prior[f] = -1
		}
	}
	return prior
}

// sign is where a feature was seen: a step, and perhaps a place in a text.
type sign struct {
	feature    feature
	step       *run.Step
	text       string
	start, end int
	// evidence, if set, is more exact than the feature's own.
	evidence string
}

func quoting(step *run.Step, doc *text.Doc, start, end int) sign {
	return sign{step: step, text: doc.Raw, start: start, end: end}
}

func (s sign) saying(evidence string) sign {
	s.evidence = evidence
	return s
}

func (f feature) explain(c *detect.Case, s sign) string {
	evidence := cmp.Or(s.evidence, features[f].evidence)
	if !strings.Contains(evidence, "%s") {
		return fmt.Sprintf(evidence, s.step.Number)
	}
	quotation := strings.Join(strings.Fields(c.Masker.Excerpt(s.text, s.start, s.end, verdict.MaxNameBytes)), " ")
	return fmt.Sprintf(evidence, s.step.Number, `"`+quotation+`"`)
}
