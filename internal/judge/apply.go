package judge

import (
	"slices"
	"strings"
	"unicode"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/rank"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/verdict"
)

// Apply puts the step of the run's opinion first among the suspects, and says so in v, whose outcome is set.
// The opinion counts for nothing against hard evidence, and never changes the outcome or raises the confidence:
// the tiers' hit rates were measured without it, and the trace may have talked the model into it.
func Apply(v *verdict.Verdict, c *detect.Case, ranked []rank.Suspect) []rank.Suspect {
	opinion := c.Run.Opinion
	isHard := func(s rank.Suspect) bool { return s.Weight == detect.Hard }
	if opinion == nil || len(ranked) == 0 || !wentWrong(v) || slices.ContainsFunc(ranked, isHard) {
		return ranked
	}
	step := find(c, opinion)
	if step == nil {
		return ranked
	}

	chosen, others := unexplained(c, step), slices.Clone(ranked)
	place := slices.IndexFunc(ranked, func(s rank.Suspect) bool { return s.Step == step })
	if place >= 0 {
		chosen, others = ranked[place], slices.Delete(others, place, place+1)
	}
	if chosen.Detector == rank.Unexplained {
		chosen.Fault = faultOf(step)
	}
	// An opinion may have come on the spans, so its text is not trusted to be clean.
	v.Judge = &verdict.Judgement{
		Model: clean(&c.Masker, opinion.Model, verdict.MaxNameBytes), Reason: clean(&c.Masker, opinion.Reason, verdict.MaxReasonBytes),
		Agreed: place == 0, RulesStep: len(c.Run.Steps) + 1,
	}
	if ranked[0].Step != nil {
		v.Judge.RulesStep = ranked[0].Step.Number
	}

	switch title := detect.Title(step); {
	case chosen.Detector != rank.Unexplained && v.Judge.Agreed:
		chosen.Summary += "; the judge agrees"
	case chosen.Detector != rank.Unexplained:
		chosen.Summary += "; the judge blames " + title
	case v.Outcome == verdict.OutcomeSuspect:
		chosen.Summary = ranked[0].Summary + "; the judge traces it to " + title
	default:
		chosen.Summary = "no check explains the failure; the judge blames " + title
	}
	chosen.Evidence = slices.DeleteFunc(append([]string{`the judge says: "` + v.Judge.Reason + `"`}, chosen.Evidence...),
		func(line string) bool { return line == rank.NoEvidence })
	return append([]rank.Suspect{chosen}, others...)
}

// find goes by the step's span, which outlasts its number. It does not guess among steps that look alike.
func find(c *detect.Case, opinion *run.Opinion) *run.Step {
	var alike []*run.Step
	for _, step := range c.Run.Steps {
		if step.SpanID.String() != opinion.SpanID || c.Masker.Quote(step.Name, verdict.MaxNameBytes) != opinion.Name {
			continue
		}
		if step.Number == opinion.Number {
			return step
		}
		alike = append(alike, step)
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return nil
}

func unexplained(c *detect.Case, step *run.Step) rank.Suspect {
	return rank.Suspect{Confidence: verdict.Low, Finding: detect.Finding{
		Detector: rank.Unexplained, Step: step, Symptom: c.Run.AnswerStep, Problem: rank.Role(step),
	}}
}

// faultOf follows Instructions, by which a tool's step is named only when the request was sound.
func faultOf(step *run.Step) verdict.Fault {
	switch {
	case step.Kind == run.UserTurn:
		return verdict.FaultUser
	case step.Kind.Observes() && !step.Relayed && !step.IsAnswer:
		return verdict.FaultTool
	}
	return verdict.FaultAgent
}

// clean makes a model's words one masked line. Cleaning them again changes nothing, or a verdict read back
// from its span would be revised.
func clean(masker *secret.Masker, words string, limit int) string {
	words = strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || unicode.IsSpace(r) {
			return r
		}
		return -1
	}, words)), " ")
	// A cut can leave what looks like a new secret.
	const rounds = 4
	for range rounds {
		quoted := masker.Quote(words, limit)
		if quoted == words {
			return words
		}
		words = quoted
	}
	return secret.Masked
}
