package eval

import (
	"errors"
	"maps"
	"slices"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/rank"
	"github.com/culprit/culprit/internal/rank/fit"
	"github.com/culprit/culprit/internal/run"
)

const (
	foldCount = 10
	// minTasks is the least that leaves something to learn from when one task is held out.
	minTasks = 2
)

// Training is the labelled failures of some sets, ready for fitting.
type Training struct {
	examples []fit.Example
	tasks    []string
	// folds numbers the tasks in the order of their names, so that each fold has its share of every set.
	folds  map[string]int
	byFold [foldCount]*rank.Weights
}

// NewTraining measures every failed run whose labelled cause is a step.
func NewTraining(sets []Set, options diagnose.Options) (*Training, error) {
	t := &Training{folds: map[string]int{}}
	for _, set := range sets {
		for _, s := range set.Samples {
			if !s.hasCause() {
				continue
			}
			example := fit.Example{Set: set.Name}
			for _, candidate := range diagnose.Candidates(s.Run, options) {
				example.Features = append(example.Features, candidate.Features)
				example.Right = append(example.Right, s.blames(candidate.Step) || slices.ContainsFunc(candidate.Step.Callees, s.blames))
			}
			if slices.Contains(example.Right, true) {
				t.examples, t.tasks, t.folds[s.task()] = append(t.examples, example), append(t.tasks, s.task()), 0
			}
		}
	}
	if len(t.folds) < minTasks {
		return nil, errors.New("fitting needs failed runs of at least two tasks, with root_cause_span_ids that name their steps and no hard evidence")
	}
	for i, task := range slices.Sorted(maps.Keys(t.folds)) {
		t.folds[task] = i % foldCount
	}
	return t, nil
}

func (s *Sample) blames(step *run.Step) bool { return s.accepts(step.SpanID.String()) }

// Fit returns the weights that all the runs give.
func (t *Training) Fit() *rank.Weights { return fit.Weights(t.examples) }

// heldOut returns weights that have seen no run of the sample's task, in any set.
func (t *Training) heldOut(s *Sample) *rank.Weights {
	fold := t.folds[s.task()]
	if t.byFold[fold] == nil {
		t.byFold[fold] = fit.Weights(t.without(func(task string) bool { return t.folds[task] == fold }))
	}
	return t.byFold[fold]
}

// withoutSet returns weights that have seen neither the set nor its tasks, or nil if that leaves no run.
func (t *Training) withoutSet(set Set) *rank.Weights {
	own := map[string]bool{}
	for _, s := range set.Samples {
		own[s.task()] = true
	}
	if examples := t.without(func(task string) bool { return own[task] }); len(examples) > 0 {
		return fit.Weights(examples)
	}
	return nil
}

func (t *Training) without(held func(task string) bool) (examples []fit.Example) {
	for i, example := range t.examples {
		if !held(t.tasks[i]) {
			examples = append(examples, example)
		}
	}
	return examples
}
