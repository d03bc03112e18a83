// Package replay tries fixes on a failed run, from its trace alone or with the user's own agent, and says which are proven.
package replay

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// ProofTries is the fewest tries that can prove a fix.
const ProofTries = 3

// Replayer holds the user's choices.
type Replayer struct {
	Engine *engine.Engine
	Model  *llm.Client
	// Tries is the number for each fix, and for each control.
	Tries int
	// Command starts the agent. Without one, no tool runs.
	Command []string
	// Allowed lists patterns of the tools that the agent may run, beside those that only read.
	Allowed []string
	// Test is a shell command that must pass after a finished try. It reads the answer on standard input.
	Test string
	// Timeout limits each start of the agent or of the test.
	Timeout time.Duration
	// Progress is told of each try as it ends. It may be nil.
	Progress func(arm string, try Try)

	// probed is set once the agent has been seen to call its model here. unguarded says why it is not to be started again.
	probed    bool
	unguarded string
}

func (r *Replayer) withAgent() bool { return len(r.Command) > 0 }

const control = "control"

// untouched is the arm with no fix.
func untouched(at *run.Step) fix.Fix { return fix.Fix{Name: control, At: at} }

// Cost is the most that a replay can use.
type Cost struct {
	Tries, Calls int
}

func (r *Replayer) addCost(cost *Cost, rec *Recording, at *run.Step) {
	cost.Tries += r.Tries
	cost.Calls += r.Tries * rec.budget(at)
}

// Cost counts what Prove can use on these recordings.
func (r *Replayer) Cost(recordings []*Recording) (cost Cost) {
	for _, rec := range recordings {
		controlled := map[*run.Step]bool{}
		for _, f := range rec.Fixes {
			if r.obstacle(rec, f) != "" {
				continue
			}
			if r.addCost(&cost, rec, f.At); !controlled[f.At] {
				controlled[f.At] = true
				r.addCost(&cost, rec, f.At)
			}
		}
	}
	return cost
}

// Prove tries each of the recording's fixes beside a control. It fails only when ctx ends.
func (r *Replayer) Prove(ctx context.Context, rec *Recording) (Report, error) {
	v := rec.Verdict
	report := Report{Schema: verdict.Schema, TraceID: v.TraceID, Category: v.Category, Problem: v.Problem, Summary: v.Summary, Mode: "agent", Fixes: []Trial{}}
	if report.Model = r.Model.Model(); report.Model == "" && !r.withAgent() {
		report.Model = rec.quote(rec.model())
	}
	if !r.withAgent() {
		report.Mode, report.Caveats = "trace", rec.caveats()
	}
	controls := map[*run.Step][]Try{}
	for _, f := range rec.Fixes {
		trial := Trial{Name: f.Name, Suggestion: f.Record().Suggestion, Result: Untested, Tries: []Try{}, Control: []Try{}}
		if trial.Reason = r.obstacle(rec, f); trial.Reason == "" {
			if controls[f.At] == nil {
				controls[f.At] = r.arm(ctx, rec, untouched(f.At))
			}
			trial.Control = controls[f.At]
			if trial.Result, trial.Reason = judgeControl(trial.Control); trial.Result == "" {
				trial.Tries = r.arm(ctx, rec, f)
				trial.Result, trial.Reason = judgeFix(trial.Tries, trial.Control)
			}
		}
		report.Fixes = append(report.Fixes, trial)
	}
	return report, ctx.Err()
}

// arm makes its tries one after another, since an agent's tools and the user's test may share state.
func (r *Replayer) arm(ctx context.Context, rec *Recording, f fix.Fix) (tries []Try) {
	for len(tries) < r.Tries && count(tries, Broken) == 0 {
		var try Try
		if r.withAgent() {
			try = r.tryAgent(ctx, rec, f)
		} else {
			try = r.tryTrace(ctx, rec, f)
		}
		switch {
		case try.Outcome != Passed:
		case r.Test != "":
			r.test(ctx, rec, &try)
		case try.doubt != "" && rec.visible():
			try.end(EndedEarly, "%s: give --test", try.doubt)
		case try.doubt != "":
			try.end(Inconclusive, "%s: give --test", try.doubt)
		}
		const longestDetail = 600
		try.Detail = rec.masker.Quote(try.Detail, longestDetail)
		if tries = append(tries, try); r.Progress != nil && ctx.Err() == nil {
			r.Progress(fmt.Sprintf("%s at step %d", f.Name, f.At.Number), try)
		}
	}
	return tries
}

func (r *Replayer) test(ctx context.Context, rec *Recording, try *Try) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	exit := execute(ctx, shell(r.Test), environment(rec), strings.NewReader(try.answer))
	const cannotExecute, notFound = 126, 127
	switch {
	case exit.status == 0:
		try.Detail += ", and the test passed"
	case !exit.started, exit.status == cannotExecute, exit.status == notFound:
		try.end(Broken, "the test could not be started: %s", exit)
	default:
		try.end(TestFailed, "the test failed: %s", exit)
	}
}

// obstacle says why a fix cannot be tried, or is empty.
func (r *Replayer) obstacle(rec *Recording, f fix.Fix) string {
	switch {
	case f.Name == fix.HotterName && f.At == nil:
		return "the call is too hot already"
	case f.At == nil:
		return "this is advice: no change to a model call would test it"
	case f.Name == fix.HotterName && r.Model.Provider() == llm.Anthropic && (f.At.Temperature == nil || *f.At.Temperature >= 1):
		return "the call already ran at Anthropic's highest temperature"
	case rec.needsMasked(f.At):
		return fmt.Sprintf("masking removes a value that step %d needs, so the call cannot be made as it was", f.At.Number)
	case r.withAgent():
		return r.agentObstacle(rec, f.At)
	case !rec.visible() && r.Test == "":
		return "only an outcome signal shows this failure: give --test to tell a good answer from a bad one"
	}
	return rec.traceObstacle(f.At)
}
