package verdict

import "go.opentelemetry.io/collector/pdata/pcommon"

// MaxSuggestionBytes caps a Suggestion's Text.
const MaxSuggestionBytes = 1800

// Suggestion says what to change in a failed run, and where.
type Suggestion struct {
	// Summary holds no content of the run.
	Summary string `json:"summary,omitempty"`
	// Text is the wording to give the model, if the fix has any.
	Text string `json:"text,omitempty"`
	// Step is the model call from which the change applies. Advice has none.
	Step int `json:"step,omitempty"`
	// Testable is set when a replay can try the fix. Otherwise it is advice.
	Testable bool `json:"testable"`
}

const (
	attrFixSummary  = "root_cause.fix.summary"
	attrFixText     = "root_cause.fix.text"
	attrFixStep     = "root_cause.fix.step"
	attrFixTestable = "root_cause.fix.testable"
)

func (f Fix) putWhole(attrs pcommon.Map) {
	f.put(attrs)
	putSet(attrs, attrFixSummary, f.Summary)
	putSet(attrs, attrFixText, f.Text)
	if f.Testable {
		attrs.PutInt(attrFixStep, int64(f.Step))
		attrs.PutBool(attrFixTestable, true)
	}
}

func readSuggestion(attrs pcommon.Map) Suggestion {
	return Suggestion{
		Summary: getString(attrs, attrFixSummary), Text: getString(attrs, attrFixText),
		Step: getInt(attrs, attrFixStep), Testable: getString(attrs, attrFixTestable) == "true",
	}
}
