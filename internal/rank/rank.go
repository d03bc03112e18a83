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

// NoEvidence is the one line of evidence of a step that is a suspect only for want of others.
const NoEvidence = "nothing speaks against this step in particular"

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

func position(c *detect.Case, f detect.Finding) float64 {
	switch {
	case f.Turn != nil:
		return 0
	case f.Step == nil:
		return float64(len(c.Run.Steps) + 1)
	case f.Before != nil:
		return float64(f.Before.Number) - 0.5
	}
	return float64(f.Step.Number)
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
