// Package warn watches open runs for steps that look like traps, and writes the warnings.
package warn

import (
	"cmp"
	"math"
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/landscape/trigger"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/verdict"
)

// Traps is a snapshot of what one service's finished runs have taught. It is never changed.
type Traps struct {
	Library *trigger.Library
	Params  trigger.Params
	Actions keys.Actions
}

// maxChecks keeps the work on a run linear in its length, since each check reads all of it.
const maxChecks = 32

// Watch follows one run. It looks at each step alone as it arrives, which costs little, and at the whole run only
// once a step seems to match. The zero value is ready.
type Watch struct {
	due, tracesTools bool
	checks, warned   int
}

// See takes a step as its own span describes it, before it has been joined to the others.
func (w *Watch) See(step *run.Step, traps *Traps) {
	if w.due || w.checks >= maxChecks || w.warned >= traps.Params.MaxFirings {
		return
	}
	switch {
	case step.Kind != run.ModelCall:
		w.tracesTools = w.tracesTools || step.Kind == run.ToolCall
		w.due = traps.mayFire(step)
	case !w.tracesTools:
		w.due = slices.ContainsFunc(answeredCalls(step.Input), traps.mayFire)
	}
}

// answeredCalls returns the calls whose results end a model's input. Where tools have no spans, that is all there is.
func answeredCalls(input *run.History) (steps []*run.Step) {
	results := map[string]*run.Text{}
	for ; input != nil && len(input.Message.Results) > 0; input = input.Previous {
		for _, result := range input.Message.Results {
			results[result.CallID] = result.Content
		}
	}
	if input != nil && len(results) > 0 {
		for _, call := range input.Message.Calls {
			steps = append(steps, &run.Step{Kind: run.ToolCall, Tool: call.Tool, Arguments: call.Arguments, Output: results[call.ID]})
		}
	}
	return steps
}

func (t *Traps) mayFire(step *run.Step) bool {
	// The arguments, or the description that makes the tool a write, may be on the model's span.
	if commits := trigger.Commits(t.Actions.Of(step)); !commits || step.Arguments == nil {
		return t.Library.HasTrapOf(keys.ToolName(step))
	}
	alone := *step
	alone.Number = 1
	_, fires := t.Library.Fires(keys.Encode(&run.Run{Steps: []*run.Step{&alone}}, t.Actions)[0], t.Params)
	return fires
}

// Due reports whether Check is worth calling.
func (w *Watch) Due() bool { return w.due }

// Check returns the records of the warnings that the run has earned since the last call.
func (w *Watch) Check(r *run.Run, traps *Traps) (records []verdict.Verdict) {
	w.due, w.checks = false, w.checks+1
	firings := traps.Library.Firings(keys.Encode(r, traps.Actions), traps.Params)
	if len(firings) <= w.warned {
		return nil
	}
	masker := detect.MaskerOf(r)
	for _, match := range firings[w.warned:] {
		records = append(records, traps.record(r, masker, match))
	}
	w.warned = len(firings)
	return records
}

func (t *Traps) record(r *run.Run, masker *secret.Masker, match trigger.Match) verdict.Verdict {
	step := r.Steps[match.Step-1]
	moment := fix.Moment{Step: step, Habit: habitOf(match.Trap.Keys), Similarity: match.ToTrap}
	for _, object := range keys.Objects(step, t.Actions) {
		moment.Targets = append(moment.Targets, object.Name+"="+object.Value)
	}
	v := verdict.Warning{
		Step: step.Number, Similarity: math.Round(100*match.ToTrap) / 100, Evidence: display.Cap(match.Trap.Finding, verdict.MaxEvidenceBytes),
		Note: display.Cap(fix.RecoveryNote(masker, moment), verdict.MaxNoteBytes),
	}.Record()
	// A tool that has no span is placed at the model call that asked for it.
	at := step
	if at.SpanID.IsZero() {
		at = cmp.Or(step.Caller, step)
	}
	v.TraceID, v.SpanID, v.Time = r.TraceID.String(), cmp.Or(at.SpanID, r.SpanID).String(), at.End.UTC()
	v.Service, v.Agent = verdict.ServiceName(r.Service), masker.Quote(r.Agent, verdict.MaxNameBytes)
	return v
}

func habitOf(trap keys.Set) fix.Habit {
	action, failed := trap.First(keys.Action), trap.Has(keys.Observed, keys.Error)
	switch {
	case action == keys.Submit:
		return fix.Finishing
	case action == keys.Write && failed:
		return fix.WritingIntoErrors
	case action == keys.Write:
		return fix.Writing
	case action != keys.Read:
		return fix.Drifting
	case failed:
		return fix.ReadingErrors
	case trap.Has(keys.Observed, keys.TestPassed):
		return fix.ReadingAfterAPass
	}
	return fix.Reading
}
