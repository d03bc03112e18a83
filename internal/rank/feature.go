package rank

import (
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/run"
)

const featureCount = 3

var features = [featureCount]struct{ name, meaning string }{
	{"model_call", "it is a model call"},
	{"early", "it comes early in the run"},
	{"first_write", "it made the run's first change"},
}

// Candidate is a step together with the calls that it asked for.
type Candidate struct {
	Step     *run.Step
	Features Vector
}

// Candidates measures the steps of a failed run.
func Candidates(c *detect.Case, _ []detect.Finding) (candidates []Candidate) {
	written := false
	for _, step := range c.Run.Steps {
		if step.Caller != nil {
			continue
		}
		v := Vector{1: 1 - float64(step.Number)/float64(len(c.Run.Steps))}
		if step.Kind == run.ModelCall {
			v[0] = 1
		}
		if !written && slices.ContainsFunc(step.Callees, c.Writes) {
			written, v[2] = true, 1
		}
		candidates = append(candidates, Candidate{step, v})
	}
	return candidates
}
