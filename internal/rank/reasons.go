package rank

import (
	"cmp"
	"slices"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// suspect makes the case against k: its finding if it has one, then the features that count most.
func (k *Candidate) suspect(c *detect.Case, weights *Weights) Suspect {
	f := detect.Finding{
		Detector: Unexplained, Step: k.Step, Symptom: c.Run.AnswerStep, Fault: verdict.FaultAgent, Problem: Role(k.Step),
		Summary: "no check explains the failure; " + detect.Title(k.Step) + " stands out most",
	}
	reasons := k.reasons(c, weights)
	switch found := k.finding; {
	case found == nil:
		f.Evidence = reasons
	case found.Detector == detect.ToolError && found.Weight == detect.Recovered && len(reasons) > 0:
		// An error that the run got past is no explanation when there is more against the step that led to it.
		f.Evidence = slices.Concat(reasons, found.Evidence[:1])
	default:
		f = *found
		f.Evidence = slices.Concat(f.Evidence, reasons)
	}
	if len(f.Evidence) == 0 {
		f.Summary = "no check explains the failure, and no step stands out"
		f.Evidence = []string{NoEvidence}
	}
	return Suspect{f, verdict.Low}
}

// Role tells unexplained problems apart by the tool that the step used.
func Role(step *run.Step) string {
	if len(step.Callees) > 0 {
		step = step.Callees[0]
	}
	return step.Kind.String() + " " + step.Tool
}

func (k *Candidate) reasons(c *detect.Case, weights *Weights) (lines []string) {
	const most, slight = 3, 0.15
	counts := func(f feature) float64 { return weights[f] * k.Features[f] }
	var strong []feature
	for f := range featureCount {
		if counts(f) > slight && features[f].evidence != "" && !k.saidOtherwise(f) {
			strong = append(strong, f)
		}
	}
	slices.SortStableFunc(strong, func(a, b feature) int { return cmp.Compare(counts(b), counts(a)) })
	for _, f := range strong[:min(len(strong), most)] {
		lines = append(lines, f.explain(c, k.sign(f)))
	}
	return lines
}

// saidOtherwise reports whether the finding, or another feature's words, already tell of f.
func (k *Candidate) saidOtherwise(f feature) bool {
	switch f {
	case failure, acceptedChange:
		return k.finding != nil && (k.finding.Step == k.sign(f).step || k.finding.Symptom == k.sign(f).step)
	case lastReading:
		return k.Features[conclusion] > 0
	case unusedResult:
		return k.Features[failure] > 0
	}
	return false
}
