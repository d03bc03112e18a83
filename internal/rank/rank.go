// Package rank orders the steps of a run by how likely each is to have caused its failure.
package rank

import (
	"cmp"
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Unexplained is the category of a step that no detector has anything against.
const Unexplained = "unexplained"

// Suspect is a step, and the case against it.
type Suspect struct {
	detect.Finding
	Confidence verdict.Confidence
}

// ByEvidence returns one suspect for each step that the findings blame: heavier findings first, then earlier causes.
// A symptom belongs to the first finding that explains it.
func ByEvidence(c *detect.Case, findings []detect.Finding) (suspects []Suspect) {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b detect.Finding) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(position(c, a), position(c, b)))
	})
	blamed := map[*run.Step]bool{}
	for _, f := range findings {
		if !blamed[f.Step] {
			blamed[f.Step] = true
			suspects = append(suspects, Suspect{Finding: f, Confidence: confidence(f)})
		}
	}
	return suspects
}

func position(c *detect.Case, f detect.Finding) int {
	switch {
	case f.Turn != nil:
		return 0
	case f.Step == nil:
		return len(c.Run.Steps) + 1
	}
	return f.Step.Number
}

func confidence(f detect.Finding) verdict.Confidence {
	switch {
	case f.Weight == detect.Hard && !f.Unsure:
		return verdict.High
	case f.Weight == detect.Hard:
		return verdict.Medium
	}
	return verdict.Low
}

// Failed orders the steps of a failed run: hard evidence first, then by their scores.
func Failed(c *detect.Case, findings []detect.Finding, weights *Weights) []Suspect {
	suspects := ByEvidence(c, slices.DeleteFunc(slices.Clone(findings), func(f detect.Finding) bool { return f.Weight != detect.Hard }))
	candidates := Candidates(c, findings)
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(weights.Score(&b.Features), weights.Score(&a.Features)) })
	var steps []*run.Step
	for _, candidate := range candidates {
		steps = append(steps, candidate.Step)
	}
	for _, step := range append(steps, c.Run.Steps...) {
		if len(suspects) > 2*verdict.MaxSuspects {
			break
		}
		if !slices.ContainsFunc(suspects, func(s Suspect) bool { return s.Step == step }) {
			suspects = append(suspects, Suspect{Confidence: verdict.Low, Finding: detect.Finding{
				Detector: Unexplained, Step: step, Fault: verdict.FaultAgent, Problem: step.Kind.String() + " " + step.Tool,
				Summary:  "no check explains the failure; " + detect.Title(step) + " is the likeliest cause",
				Evidence: []string{"no check found fault with this step"},
			}})
		}
	}
	return suspects
}
