package eval

import (
	"slices"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// baselines scores the rules that anyone could write in a line. One that finds no step guesses the last.
func baselines(samples []*Sample) []Figure {
	var last, firstError, firstWrite Rate
	hitsAt := map[int]int{}
	best := 0
	for _, s := range samples {
		steps := slices.DeleteFunc(slices.Clone(s.Run.Steps), func(step *run.Step) bool { return step.Kind == run.UserTurn || step.SpanID.IsZero() })
		first := func(is func(*run.Step) bool) bool {
			i := slices.IndexFunc(steps, is)
			if i < 0 {
				i = len(steps) - 1
			}
			return i >= 0 && s.blames(steps[i])
		}
		library := text.NewLibrary()
		failures := cue.FindFailures(s.Run, library)
		library.Release()
		last.count(first(func(*run.Step) bool { return false }))
		firstError.count(first(func(step *run.Step) bool { return failures.Of(step) != nil }))
		firstWrite.count(first(func(step *run.Step) bool { return cue.Writes(step) && failures.Worked(step) }))
		for i, step := range steps {
			if s.blames(step) {
				hitsAt[i]++
				best = max(best, hitsAt[i])
			}
		}
	}
	return []Figure{
		Rate{best, len(samples)}.figure("constant"), last.figure("last"), firstError.figure("first-error"), firstWrite.figure("first-write"),
	}
}
