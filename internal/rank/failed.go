package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Twice as many are ranked as are shown, because some may share a span.
const enough = 2 * verdict.MaxSuspects

// mediumShare is the part of the model's whole belief that a step must hold for medium confidence.
const mediumShare = 0.5

// Failed orders the steps of a failed run: hard evidence first, then the others by their scores, and the earlier of equals.
func Failed(c *detect.Case, findings []detect.Finding, weights *Weights) []Suspect {
	suspects := walkBack(c, ByEvidence(c, weighing(findings, detect.Hard)), findings)
	decided := len(suspects) > 0
	suspects = slices.Grow(suspects, enough)
	add := func(s Suspect) {
		if !slices.ContainsFunc(suspects, func(other Suspect) bool { return other.Step == s.Step }) {
			suspects = append(suspects, s)
		}
	}

	candidates := Candidates(c, findings)
	slices.SortStableFunc(candidates, func(a, b *Candidate) int { return cmp.Compare(weights.Score(&b.Features), weights.Score(&a.Features)) })
	for _, k := range candidates[:min(len(candidates), enough)] {
		add(k.suspect(c, weights))
	}
	if !decided && len(candidates) > 0 && shareOfFirst(candidates, weights) > mediumShare {
		suspects[0].Confidence = verdict.Medium
	}
	for _, step := range c.Run.Steps[:min(len(c.Run.Steps), enough)] {
		if len(suspects) < enough {
			add((&Candidate{Step: step}).suspect(c, weights))
		}
	}
	return suspects
}

// Decided reports whether hard evidence picks the first suspect, so that the run has nothing to teach the weights.
// A false answer does: it is the same fault whether or not the sources happen to prove it.
func Decided(findings []detect.Finding) bool {
	return slices.ContainsFunc(findings, func(f detect.Finding) bool { return f.Weight == detect.Hard && f.Detector != detect.Hallucination })
}

func weighing(findings []detect.Finding, weight detect.Weight) []detect.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f detect.Finding) bool { return f.Weight != weight })
}

// shareOfFirst is the softmax of the best score, which is what fitting makes a probability.
func shareOfFirst(sorted []*Candidate, weights *Weights) float64 {
	best := weights.Score(&sorted[0].Features)
	total := math.Exp(-best) // The cause may be none of them.
	for _, k := range sorted {
		total += math.Exp(weights.Score(&k.Features) - best)
	}
	return 1 / total
}

// walkBack looks for the earliest suspicious step that the first suspect took values from. That step leads
// if the suspect's own finding leaves the cause open, and is otherwise second.
func walkBack(c *detect.Case, hard []Suspect, findings []detect.Finding) []Suspect {
	if len(hard) == 0 || hard[0].Step == nil || hard[0].Turn != nil {
		return hard
	}
	first, suspicious := hard[0], map[*run.Step]detect.Finding{}
	for _, f := range slices.Backward(findings) {
		if f.Weight == detect.Soft && f.Step != nil && f.Turn == nil && f.Step.Number < cmp.Or(first.Step.Caller, first.Step).Number {
			suspicious[f.Step] = f
		}
	}
	if len(suspicious) == 0 {
		return hard
	}
	var cause detect.Finding
	c.WalkBack(first.Step, func(step *run.Step, _ func() []*run.Step) bool {
		if f, found := suspicious[step]; found && (cause.Step == nil || step.Number < cause.Step.Number) {
			cause = f
		}
		return true
	})
	if cause.Step == nil {
		return hard
	}
	cause.Symptom = cmp.Or(first.Symptom, first.Step)
	cause.Evidence = append(slices.Clip(cause.Evidence), "its values were used where the run then failed: "+first.Summary)
	hard = slices.DeleteFunc(hard, func(s Suspect) bool { return s.Step == cause.Step })
	if first.Unsure {
		return slices.Insert(hard, 0, Suspect{cause, verdict.Medium})
	}
	return slices.Insert(hard, 1, Suspect{cause, verdict.Low})
}
