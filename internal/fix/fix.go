// Package fix suggests what to change so that a failed run would not fail again. It uses no model.
package fix

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Most is the number of fixes suggested for one run.
const Most = 3

// The names of the fixes that suit many causes.
const (
	RecoveryName = "recovery_note"
	HotterName   = "higher_temperature"
)

// Fix is a change to the model calls of a run from one step on, or advice.
type Fix struct {
	Name    string
	Summary string
	// At is the first model call that changes. It is nil for advice.
	At *run.Step
	// Note is added to the instructions, and Message to the conversation as the user's. Both are masked.
	Note, Message string
	// Drop lists content to take out of the prompt. It is not masked.
	Drop        []string
	Temperature *float64
	// MaxTokens replaces a lower limit on the output.
	MaxTokens int
}

// Record is the fix as a verdict holds it.
func (f *Fix) Record() verdict.Fix {
	record := verdict.Fix{Name: f.Name, Suggestion: verdict.Suggestion{
		Summary: display.Cap(f.Summary, verdict.MaxSummaryBytes), Text: display.Cap(cmp.Or(f.Note, f.Message), verdict.MaxSuggestionBytes),
	}}
	if f.At != nil {
		record.Step, record.Testable = f.At.Number, true
	}
	return record
}

// Records is Record for each.
func Records(fixes []Fix) []verdict.Fix {
	records := make([]verdict.Fix, len(fixes))
	for i := range fixes {
		records[i] = fixes[i].Record()
	}
	return records
}

// subject is a finding, and the model call at which another choice could have been made.
type subject struct {
	*detect.Case
	detect.Finding
	at *run.Step
}

// Suggest returns the fixes for the finding that explains a failure, likeliest first.
func Suggest(c *detect.Case, cause detect.Finding) []Fix {
	if cause.Step == nil {
		return nil
	}
	s := subject{c, cause, Fork(c.Run, cause)}
	fixes := s.advice()
	if fixes == nil && s.at != nil {
		fixes = s.changes()
	}
	fixes = slices.DeleteFunc(fixes, func(f Fix) bool { return f.Name == "" })
	return fixes[:min(len(fixes), Most)]
}

// Fork is the model call at which a finding's run could have gone another way, or nil: the blamed call, or the first
// that read the blamed step.
func Fork(r *run.Run, cause detect.Finding) *run.Step {
	step := cause.Step
	if cause.Turn != nil && cause.Symptom != nil {
		step = cmp.Or(cause.Symptom.Caller, cause.Symptom)
	} else if cause.Turn != nil {
		return nil
	}
	if step == nil || step.Kind == run.ModelCall {
		return step
	}
	return Reader(r, step)
}

// Reader is the first model call after a step, or nil.
func Reader(r *run.Run, step *run.Step) *run.Step {
	for _, later := range r.After(step) {
		if later.Kind == run.ModelCall {
			return later
		}
	}
	return nil
}

// Note is the fix that adds to a model call's instructions.
func Note(name string, at *run.Step, note string) Fix {
	return Fix{Name: name, At: at, Note: note, Summary: fmt.Sprintf("add to step %d's prompt", at.Number)}
}

// Hotter is the fix that makes a model's choices less certain. It has no name if there is no room for that.
func Hotter(at *run.Step) Fix {
	const providersDefault, rise, lowest, highest = 1, 0.3, 0.7, 1.3
	was := float64(providersDefault)
	if at.Temperature != nil {
		was = *at.Temperature
	}
	if !(was < highest) {
		return Fix{}
	}
	temperature := float64(int(100*min(max(was+rise, lowest), highest)+0.5)) / 100
	return Fix{Name: HotterName, At: at, Temperature: &temperature, Summary: fmt.Sprintf("raise the temperature to %g from step %d", temperature, at.Number)}
}
