package detect

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// loop finds a call, alone or in a cycle, that is made again and again and brings nothing new. The threshold is
// the number of calls. Paging changes the arguments, and polling ends in a new result.
var loop = &Detector{Name: "loop", Threshold: 3, needs: []need{needArguments, needResults}, check: func(c *Case, threshold float64) {
	type call struct {
		tool      string
		arguments uint64
	}
	var all []*repetition
	open := map[call]*repetition{}
	for _, step := range c.Run.Steps {
		if step.Kind == run.UserTurn {
			clear(open)
		}
		if f := c.Failures.Of(step); step.Arguments == nil || step.IsAnswer || (f != nil && f.Reason.Passing()) {
			continue
		}
		key := call{step.Tool, payload.Digest(step.Arguments)}
		r := open[key]
		if r == nil && (c.Writes(step) || cue.Program(step) != "") && c.Failures.Worked(step) {
			clear(open) // The world may have changed, so it is worth looking again.
		}
		if r != nil && c.Failures.Of(r.steps[0]) == nil && c.Failures.Of(step) != nil {
			continue // A framework's refusal to repeat the call is no new result.
		}
		if r == nil || !r.add(c, step) {
			if r != nil {
				c.reportDoneTwice(r.steps[0], step)
			}
			r = &repetition{steps: []*run.Step{step}}
			open[key], all = r, append(all, r)
		}
	}
	for _, r := range all {
		recorded := r.steps[0].Output != nil || r.steps[0].Error != nil
		if len(r.steps) >= max(2, int(threshold)) && !r.changed && recorded && c.wants(Hard) && !c.isDeliberate(r.steps) {
			c.reportLoop(r.steps)
		}
	}
}}

// repetition is the calls with equal arguments and results.
type repetition struct {
	steps []*run.Step
	// changed is set when the same call later brought another result.
	changed bool
}

func (r *repetition) add(c *Case, step *run.Step) bool {
	last := r.steps[len(r.steps)-1]
	// The last result is often missing, where only the model's next input would have shown it.
	first := r.steps[0]
	sameError := step.Error != nil && first.Error != nil && step.Output == nil && step.Error.Message == first.Error.Message
	if recorded := step.Output != nil || step.Error != nil; recorded && !sameError && !c.sameResult(step.Output, first.Output) {
		r.changed = true
		return false
	}
	if step.Caller == nil || step.Caller != last.Caller {
		r.steps = append(r.steps, step)
	}
	return true
}

var bookkeeping = text.NewLexicon("request id, trace id, correlation id, took, elapsed, latency")

// sameResult passes over the fields in which every reply of a service differs.
func (c *Case) sameResult(a, b *run.Text) bool {
	const longest = 1 << 10
	if a == b || a == nil || b == nil || max(len(a.Value), len(b.Value)) > longest {
		return a == b
	}
	return slices.EqualFunc(c.Arguments(a), c.Arguments(b), func(x, y flow.Argument) bool {
		return x == y || (x.Path == y.Path && bookkeeping.In(text.NameWords(x.Name)))
	})
}

var (
	keystrokes = text.NewLexicon("press, scroll, increment, decrement")
	occasions  = text.NewLexicon("times")
)

// isDeliberate reports whether repeats that ended in an answer were meant: a poll with pauses, a key pressed
// several times, a command run a number of times that the answer reports, or a call made as often as the user said.
func (c *Case) isDeliberate(steps []*run.Step) bool {
	const pause = 5 * time.Second
	first, n := steps[0], len(steps)
	if c.Run.Answer == nil || !c.Failures.Worked(first) {
		return false
	}
	hurried := slices.ContainsFunc(steps[1:], func(s *run.Step) bool {
		return s.Caller == nil || s.Caller.Number < 2 || s.SpanID.IsZero() || s.Caller.Start.Sub(c.Run.Steps[s.Caller.Number-2].End) < pause
	})
	switch {
	case !hurried:
		return true
	case cue.Program(first) != "" && namesCount(c.Doc(c.Run.Answer), n, false):
		return true
	case c.GivesUp:
		return false
	case keystrokes.In(text.NameWords(first.Tool)):
		return true
	}
	return slices.ContainsFunc(c.Run.Steps[:first.Number], func(s *run.Step) bool {
		return s.Kind == run.UserTurn && namesCount(c.Doc(s.Output), n, c.Writes(first))
	})
}

// namesCount reports whether a text says "n times" or, if bare is set, just n.
func namesCount(said *text.Doc, n int, bare bool) bool {
	for i, w := range said.Words {
		spelled, length := cue.Spelled(said.Words[i:])
		if (int(spelled) == n || said.Spelling(w) == strconv.Itoa(n)) && (bare || occasions.At(said.Words[i+max(length, 1):]) > 0) {
			return true
		}
	}
	return false
}

var stillWaiting = text.NewLexicon("pending, running, in progress, queued, processing, not ready, waiting")

func (c *Case) reportLoop(steps []*run.Step) {
	first, last := steps[0], steps[len(steps)-1]
	const shortStatus = 40
	result := c.Doc(first.Output).Words
	if len(result) <= shortStatus && stillWaiting.In(result) && (c.Run.Answer != nil || !c.Over()) {
		return
	}
	weight, ending := Recovered, "the run got out of it"
	switch {
	case c.movedOn(last):
	case c.cameToNothing():
		weight, ending = Hard, "the run stopped there, with nothing to show for it"
	case c.Run.Answer == nil:
		weight, ending = Soft, "the rest of the run was not seen"
	case !c.answerUsesResults():
		weight, ending = Soft, "the answer uses nothing that those calls found"
	}
	blamed := steps[1]
	if blamed.Caller != nil {
		blamed = blamed.Caller
	}
	// A tool that turns a call down is working, so what ended the run is that the model would not take no for an answer.
	// A bad argument that can be named still comes first.
	var before *run.Step
	if f := c.Failures.Of(first); f != nil && c.Run.Answer == nil && (f.Reason == cue.Invalid || f.Reason == cue.NotFound) {
		before = first
	}
	c.report(Finding{
		Before: before, Step: blamed, Symptom: last, Weight: weight, Fault: verdict.FaultAgent,
		Summary: fmt.Sprintf("%s began to repeat a call of %s that brought nothing new", Title(blamed), c.tool(first)),
		Evidence: []string{
			fmt.Sprintf("from step %d to step %d, %s was called %d times with %s", first.Number, last.Number, c.tool(first), len(steps), c.quote(first.Arguments.Value)),
			"each call had the same result", ending,
		},
		Problem: first.Tool,
	})
}

// movedOn reports whether the user spoke, or a call brought a new result, after step.
func (c *Case) movedOn(step *run.Step) bool {
	for _, p := range c.Passages() {
		if p.Step.Number > step.Number && !p.Context && p.Supplied() && !p.Step.IsAnswer && c.Failures.Worked(p.Step) {
			return true
		}
	}
	return false
}
