// Package cue reads what steps signal in their own words: that a call failed and how, that it changes something,
// that an answer gives up. Detectors, claim checks and ranking all share these readings.
package cue

import (
	"cmp"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Failure is a step that went wrong, whether it threw or returned an error.
type Failure struct {
	Step *run.Step
	// Message is what the error says. It is nil when nothing was recorded.
	Message *run.Text
	// Returned is set when nothing marked the step, and only its result tells.
	Returned bool
	// Worded is set when only a sentence of the result tells, and no label or field.
	Worded bool
	Reason Reason
	// Handling is what the answer makes of it.
	Handling Handling
	// Retry is the later call of the same tool, or model, that worked.
	Retry *run.Step
	// Bypass is the first later step that brought something new, by any means.
	Bypass *run.Step
	// UserReplied is set when the user spoke again afterwards.
	UserReplied bool
}

// Failures holds the failure of each step of a run, or nil, by position.
type Failures []*Failure

// Of returns how step failed, or nil.
func (f Failures) Of(step *run.Step) *Failure { return f[step.Number-1] }

// All yields the failures in order.
func (f Failures) All(yield func(*Failure) bool) {
	for _, failure := range f {
		if failure != nil && !yield(failure) {
			return
		}
	}
}

// Worked reports whether step ran and did not fail.
func (f Failures) Worked(step *run.Step) bool { return f.Of(step) == nil && !step.Unanswered }

// FindFailures reads every step of r.
func FindFailures(r *run.Run, library *text.Library) Failures {
	failures := make(Failures, len(r.Steps))
	lastModel, lastCall := r.Last(run.ModelCall), lastCall(r)
	end := ending{answer: library.Doc(r.Answer), question: library.Doc(nil)}
	if turn := r.Last(run.UserTurn); turn != nil {
		end.question = library.Doc(turn.Output)
	}
	for i, step := range r.Steps {
		f, kind := Failure{Step: step}, ""
		switch {
		case step.Error != nil:
			f.Message, kind = cmp.Or(step.Error.Message, step.Output), step.Error.Type
			if f.Message.String() == kind && step.Kind == run.ToolCall {
				f.Message = cmp.Or(step.Output, f.Message) // The class alone says less than the result.
			}
		case step.Bare:
			f.Message = step.Output
		case step.Unanswered && r.Error != nil && step.Caller == lastModel:
			// The run died between the request and its result, so the run's error is this call's.
			f.Message, kind = r.Error.Message, r.Error.Type
		case step.IsAnswer || (!step.Kind.Observes() && step.Kind != run.MemoryWrite):
			continue
		case step == lastCall && knowsNoSuchID(step, library.Doc(step.Output)) && GivesUp(end.answer):
			failures[i] = &Failure{Step: step, Message: step.Output, Returned: true, Reason: NotFound}
			continue
		case step == lastCall && Writes(step) && isMissingKey(step) && GivesUp(end.answer):
			failures[i] = &Failure{Step: step, Message: step.Output, Returned: true, Worded: true}
			continue
		case readsAsError(step, library.Doc(step.Output)), step == lastCall && end.givesUpOn(step, library.Doc(step.Output)):
			f.Message, f.Returned, f.Worded = step.Output, true, isProse(library.Doc(step.Output))
		case step == lastCall && (end.foundUseless(step, library.Doc(step.Output)) || end.glossesOver(step, library.Doc(step.Output))):
			failures[i] = &Failure{Step: step, Message: step.Output, Returned: true, Handling: Doubtful}
			continue
		case step == lastCall && step.Caller != lastModel && end.mayHaveThrown(step, library.Doc(step.Output)):
			failures[i] = &Failure{Step: step, Message: step.Output, Returned: true, Handling: Doubtful, Reason: ReasonOf(library.Doc(step.Output), "")}
			continue
		default:
			continue
		}
		message := library.Doc(f.Message)
		f.Reason = ReasonOf(message, kind)
		if f.Reason == NotFound && step.Definition == nil && strings.Contains(step.Tool, "_") && strings.Contains(message.Raw, step.Tool) && SaysMissing(message, step.Tool) {
			f.Reason = UnknownTool
		}
		if AsksApproval(message) || (f.Reason == StepLimit && step.Unanswered) {
			continue
		}
		if step.Kind != run.ModelCall && r.Error == nil {
			standing := end.standing(&f, message)
			if standing == news {
				continue
			}
			if f.Handling = end.handling(&f, message); f.Handling == Failed && standing == doubtful {
				f.Handling = Doubtful
			}
		}
		failures[i] = new(f)
	}
	failures.findRecoveries(r, end.answer)
	return failures
}

// readsAsError reports whether a result, taken alone, says that the call did not work.
func readsAsError(step *run.Step, result *text.Doc) bool {
	return (IsError(result) && !isReportedStatus(step.Tool, result)) || isMiss(step.Tool, result) || deniesDeed(step, result) ||
		refusesCall(step, result) || bringsOnlyTrouble(result) || (!result.JSON && endsInComplaint(result) && Program(step) != "")
}

// lastCall is the one call that the answer follows, or nil.
func lastCall(r *run.Run) *run.Step {
	for _, step := range slices.Backward(r.Steps) {
		switch {
		case step.Kind == run.UserTurn:
			return nil
		case step.Caller != nil && len(step.Caller.Callees) > 1:
			return nil // The answer may be about any of the calls that were made side by side.
		case step.Kind == run.ToolCall && !step.IsAnswer:
			return step
		}
	}
	return nil
}

func (f Failures) findRecoveries(r *run.Run, answer *text.Doc) {
	if !slices.ContainsFunc(f, func(failure *Failure) bool { return failure != nil }) {
		return
	}
	// The nearest and the last later successes. Calls made side by side do not retry each other.
	type later struct{ nearest, last *run.Step }
	retries, bypasses := map[string]*later{}, &later{}
	note := func(l *later, step *run.Step) { l.nearest, l.last = step, cmp.Or(l.last, step) }
	pick := func(l *later, failed *run.Step) *run.Step {
		if l == nil {
			return nil
		}
		for _, step := range [...]*run.Step{l.nearest, l.last} {
			if step != nil && (failed.Caller == nil || step.Caller != failed.Caller || len(failed.Caller.Calls) == 0 ||
				(step.Tool == failed.Tool && payload.Digest(step.Arguments) == payload.Digest(failed.Arguments))) {
				return step
			}
		}
		return nil
	}
	// A call whose result was lost is taken to have worked, unless the answer says otherwise.
	trusted, lastModel := r.LostResults && len(answer.Words) > 0 && !GivesUp(answer), r.Last(run.ModelCall)
	userReplied := false
	for _, step := range slices.Backward(r.Steps) {
		switch failure := f.Of(step); {
		case step.Kind == run.UserTurn:
			userReplied = true
		case failure != nil:
			failure.Retry, failure.Bypass, failure.UserReplied = pick(retries[step.Tool], step), pick(bypasses, step), userReplied
		case !step.Unanswered, trusted && step.Caller != lastModel:
			if retries[step.Tool] == nil {
				retries[step.Tool] = &later{}
			}
			if note(retries[step.Tool], step); step.Kind != run.ModelCall && !step.IsAnswer && (step.Output == nil || step.Output != step.Arguments) {
				note(bypasses, step)
			}
		}
	}
}
