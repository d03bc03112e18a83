package rank

import (
	"cmp"
	"slices"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/run"
)

// Candidate is a step together with the calls that it asked for: one decision, and what came of it.
type Candidate struct {
	Step     *run.Step
	Features Vector

	// signs has one entry for each feature that is set.
	signs []sign
	// finding is the heaviest that falls on it, or nil.
	finding *detect.Finding
}

// mark raises a feature, and keeps the first place where it was seen.
func (k *Candidate) mark(f feature, amount float64, where sign) {
	if k.Features[f] == 0 {
		where.feature = f
		k.signs = append(k.signs, where)
	}
	k.Features[f] = min(1, k.Features[f]+amount)
}

func (k *Candidate) sign(f feature) sign {
	return k.signs[slices.IndexFunc(k.signs, func(s sign) bool { return s.feature == f })]
}

// survey measures the steps of one run. Each pass reads a text or a step once.
type survey struct {
	*detect.Case
	candidates []*Candidate
	byStep     []*Candidate
	// strayed is set when a search drifted from the question, so that what was concluded from it is an effect.
	strayed bool
}

// Candidates measures the steps of a failed run, and returns them in their order.
func Candidates(c *detect.Case, findings []detect.Finding) []*Candidate {
	s := survey{Case: c, byStep: make([]*Candidate, len(c.Run.Steps))}
	for i, step := range c.Run.Steps {
		if step.Caller == nil && step.Kind != run.UserTurn {
			s.byStep[i] = &Candidate{Step: step}
			s.candidates = append(s.candidates, s.byStep[i])
		}
	}
	s.markFindings(findings)
	s.markChanges()
	s.markLookUps()
	s.markStall()
	words := newVocabulary(c)
	s.markDrift(words)
	s.markLastReading()
	s.markWriting(words)

	var seen Vector
	for _, k := range s.candidates {
		for f := range featureCount {
			if features[f].fades && k.Features[f] > 0 {
				seen[f]++
				k.Features[f] /= seen[f]
			}
		}
	}
	return s.candidates
}

// of returns the candidate that a step belongs to. A user's turn belongs to none.
func (s *survey) of(step *run.Step) *Candidate {
	if step == nil {
		return nil
	}
	return s.byStep[cmp.Or(step.Caller, step).Number-1]
}

func (s *survey) markFindings(findings []detect.Finding) {
	stuck := s.stuckAt()
	for i, f := range findings {
		// What is blamed on the user or on an earlier turn counts where it showed.
		k := s.of(f.Symptom)
		if f.Turn == nil {
			k = cmp.Or(s.of(f.Step), k)
		}
		if k == nil {
			continue
		}
		if k.finding == nil || f.Weight > k.finding.Weight {
			k.finding = &findings[i]
		}
		switch {
		case f.Weight < detect.Soft, f.Detector == detect.ToolError:
		case f.Detector == detect.Hallucination:
			if k.Step.Number <= stuck {
				k.mark(unsupportedClaim, 1, sign{})
			}
		default:
			k.mark(finding, 1, sign{})
		}
	}
}

// stuckAt is the number of the first step whose failure was never put right. A guess after it is only an effect.
func (s *survey) stuckAt() int {
	for f := range s.Failures.All {
		if f.Retry == nil || isRefusal(f) {
			return f.Step.Number
		}
	}
	return len(s.Run.Steps)
}

// isRefusal reports whether a provider turned a model call down. A later call that works has asked for something else.
func isRefusal(f *cue.Failure) bool {
	return f != nil && f.Step.Kind == run.ModelCall && !f.Reason.Passing()
}
