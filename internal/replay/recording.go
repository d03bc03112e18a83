package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// Recording is a failed or suspect run, and the fixes to try on it.
type Recording struct {
	Run     *run.Run
	Verdict verdict.Verdict
	Fixes   []fix.Fix

	options  diagnose.Options
	cause    detect.Finding
	findings []detect.Finding
	recovery fix.Fix
	masker   secret.Masker
}

// NewRecording returns nil for a run in which no step is blamed for a failure.
func NewRecording(r *run.Run, v verdict.Verdict, options diagnose.Options) *Recording {
	library := text.NewLibrary()
	defer library.Release()
	c := detect.NewCase(r, library)
	findings, _ := detect.Run(c, options.Detectors)
	cause, found := diagnose.Cause(c, findings, options)
	if !found {
		return nil
	}
	return &Recording{
		Run: r, Verdict: v, Fixes: fix.Suggest(c, cause),
		options: options, cause: cause, findings: findings, recovery: fix.Recovery(c, cause), masker: c.Masker,
	}
}

// Note returns a fix that adds someone's own words, masked, to the blamed call's instructions.
func (rec *Recording) Note(name, note string) fix.Fix {
	if at := fix.Fork(rec.Run, rec.cause); at != nil {
		return fix.Note(name, at, rec.mask(note))
	}
	return fix.Fix{Name: name, Note: rec.mask(note), Summary: "no model call followed the blamed step"}
}

// model is the one that made the blamed call, if that is known.
func (rec *Recording) model() string {
	if at := fix.Fork(rec.Run, rec.cause); at != nil {
		return at.Model
	}
	return ""
}

// visible reports whether a check would see the problem if it came again.
func (rec *Recording) visible() bool { return rec.cause.Weight >= detect.Soft }

// budget is the most model calls that a try may make: those of the recording, and room to recover.
func (rec *Recording) budget(at *run.Step) int {
	const spare = 4
	calls := 1 + spare
	for _, step := range rec.Run.After(at) {
		if step.Kind == run.ModelCall {
			calls++
		}
	}
	return calls
}

// match finds the recorded step that answers a call: the first at or after step number from, or else the latest before.
func (rec *Recording) match(call *run.Step, from int) (found *run.Step) {
	digest := payload.Digest(call.Arguments)
	for _, step := range rec.Run.Steps {
		if step.Kind != run.ModelCall && step.Tool == call.Tool && payload.Digest(requested(step)) == digest && !step.Unanswered && rec.seen(step) != nil {
			if found = step; step.Number >= from {
				break
			}
		}
	}
	return found
}

// requested is a step's arguments as the model wrote them. A tool's own span may add defaults, or wrap them.
func requested(step *run.Step) *run.Text {
	if step.Caller != nil {
		for _, call := range step.Caller.Calls {
			if call.Tool == step.Tool && (call.ID != "" && call.ID == step.CallID || len(step.Caller.Calls) == 1) {
				return call.Arguments
			}
		}
	}
	return step.Arguments
}

// seen is a step's result as the model was shown it, or nil if none was recorded.
func (rec *Recording) seen(step *run.Step) *run.Text {
	if next := fix.Reader(rec.Run, step); next != nil && step.CallID != "" {
		for at := next.Input; at != nil && at.Message.Role != run.RoleAssistant; at = at.Previous {
			for _, result := range at.Message.Results {
				if result.CallID == step.CallID && result.Content != nil {
					return result.Content
				}
			}
		}
	}
	if step.Error != nil {
		return cmp.Or(step.Output, step.Error.Message)
	}
	return step.Output
}

// actsThroughText reports whether the framework reads its tool calls out of the model's words or code.
func (rec *Recording) actsThroughText() bool {
	return slices.ContainsFunc(rec.Run.Steps, func(s *run.Step) bool {
		return s.Kind == run.ToolCall && s.Caller != nil && len(s.Caller.Calls) == 0 && s.Caller.Output != nil
	})
}

func (rec *Recording) traceObstacle(at *run.Step) string {
	switch {
	case at.Input == nil, at.Output == nil && at.Calls == nil && at.Error == nil && at.Finish != run.FinishLength:
		return fmt.Sprintf("the trace lacks step %d's messages; `culprit steps` says how to record them", at.Number)
	case at.Continues:
		return fmt.Sprintf("the provider kept the history of step %d, so the trace lacks it", at.Number)
	case rec.actsThroughText():
		return "this agent reads its tool calls out of the model's text, which only the agent can do: give its command after --"
	case rec.cause.Detector == "run_status":
		return "the run failed in the agent's own code: give its command after --"
	}
	if _, err := conversation(at); err != nil {
		return fmt.Sprintf("step %d cannot be rebuilt: %v", at.Number, err)
	}
	return ""
}

func (rec *Recording) caveats() []string {
	caveats := slices.Clone(rec.Run.Skipped)
	at := fix.Fork(rec.Run, rec.cause)
	switch {
	case at == nil || at.Input == nil:
	case at.Offered == nil && len(rec.toolset(at).Tools) > 0:
		caveats = append(caveats, "the trace lacks the tools' definitions, so they are offered by the names that the run used")
	case at.Offered != nil && at.Offered.Incomplete:
		caveats = append(caveats, "the trace may lack some of the tools that were offered")
	}
	return caveats
}
