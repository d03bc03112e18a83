package eval

import (
	"maps"
	"slices"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Scorer diagnoses labelled runs.
type Scorer struct {
	Options diagnose.Options
	// Training, if set, replaces the weights in Options by ones that have not seen the task of the run at hand.
	Training *Training
}

// Score returns the tables.
func (sc Scorer) Score(sets []Set) []Table {
	causes := Table{Title: "Root cause: % of labelled failures blamed rightly, beside simple baselines"}
	if sc.Training != nil {
		causes.Title += "; cross-validated"
	}
	tiers := Table{Title: "Confidence: % of first suspects that were right, in each tier"}
	outcomes := Table{Title: "Outcome signals removed: % of passing and of failing runs called failed, or flagged (failed or suspect)"}
	claims := Table{Title: "Claims: answers with a statement that is not supported, in %"}
	for _, set := range sets {
		if failures := filter(set.Samples, (*Sample).hasCause); len(failures) > 0 {
			causeFigures, tierFigures := sc.causes(set, failures)
			causes.Rows, tiers.Rows = append(causes.Rows, Row{set.Name, causeFigures}), append(tiers.Rows, Row{set.Name, tierFigures})
		}
		if judged := filter(set.Samples, func(s *Sample) bool { return s.Failed != nil }); len(judged) > 0 {
			outcomes.Rows = append(outcomes.Rows, Row{set.Name, sc.outcomes(judged)})
		}
		if answers := filter(set.Samples, func(s *Sample) bool { return s.Hallucinated != nil }); len(answers) > 0 {
			claims.Rows = append(claims.Rows, sc.claims(set.Name, answers)...)
		}
	}
	return []Table{causes, tiers, outcomes, claims}
}

func filter(samples []*Sample, keep func(*Sample) bool) []*Sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s *Sample) bool { return !keep(s) })
}

// placeOfCause is the position of the first right suspect, from 0, or -1.
func (s *Sample) placeOfCause(v *verdict.Verdict) int {
	return slices.IndexFunc(v.Suspects, func(suspect verdict.Suspect) bool { return s.accepts(suspect.SpanID) })
}

// asFailed is the run as it would be with an outcome signal: whoever labelled it knew that it had failed.
func (s *Sample) asFailed() *run.Run {
	failed := *s.Run
	failed.Signals = []run.Signal{{Failed: true, Name: "label"}}
	return &failed
}

func (sc Scorer) optionsFor(s *Sample) diagnose.Options {
	options := sc.Options
	if sc.Training != nil {
		options.Weights = sc.Training.heldOut(s)
	}
	return options
}

func (sc Scorer) causes(set Set, failures []*Sample) (causes, tiers []Figure) {
	var top1, top3 Rate
	byTier := map[verdict.Confidence]Rate{}
	for _, s := range failures {
		v := diagnose.Run(s.asFailed(), sc.optionsFor(s))
		place, tier := s.placeOfCause(&v), byTier[v.Confidence]
		top1.count(place == 0)
		top3.count(place >= 0)
		tier.count(place == 0)
		byTier[v.Confidence] = tier
	}
	causes = []Figure{size(len(failures)), top1.figure("top-1"), top1.interval(), top3.figure("top-3")}
	if sc.Training != nil {
		causes = append(causes, sc.unseen(set, failures).figure("set-left-out"))
	}
	for _, tier := range verdict.Confidences {
		tiers = append(tiers, byTier[tier].counted(string(tier)))
	}
	return append(causes, baselines(failures)...), append(tiers, Rate{byTier[verdict.High].Hits, top1.Hits}.figure("high-of-right"))
}

// unseen is top-1 with weights from the other sets alone.
func (sc Scorer) unseen(set Set, failures []*Sample) (top1 Rate) {
	options := sc.Options
	if options.Weights = sc.Training.withoutSet(set); options.Weights == nil {
		return top1
	}
	for _, s := range failures {
		v := diagnose.Run(s.asFailed(), options)
		top1.count(s.placeOfCause(&v) == 0)
	}
	return top1
}

func (sc Scorer) outcomes(samples []*Sample) []Figure {
	var passing, failing struct{ failed, flagged Rate }
	for _, s := range samples {
		blind := *s.Run
		blind.Signals = nil
		outcome, rates := diagnose.Run(&blind, sc.Options).Outcome, &passing
		if *s.Failed {
			rates = &failing
		}
		rates.failed.count(outcome == verdict.OutcomeFailed)
		rates.flagged.count(outcome == verdict.OutcomeFailed || outcome == verdict.OutcomeSuspect)
	}
	return []Figure{
		passing.failed.counted("passing-failed"), passing.flagged.counted("passing-flagged"),
		failing.failed.counted("failing-failed"), failing.flagged.counted("failing-flagged"),
	}
}

// flags counts how often faulty and sound answers were flagged.
type flags struct{ faulty, sound Rate }

func (f *flags) count(faulty, flagged bool) {
	if faulty {
		f.faulty.count(flagged)
	} else {
		f.sound.count(flagged)
	}
}

func (f *flags) figures() []Figure {
	flagged := f.faulty.Hits + f.sound.Hits
	return []Figure{
		size(f.faulty.Of + f.sound.Of), Rate{f.faulty.Hits, flagged}.figure("precision"), f.faulty.figure("recall"),
		Rate{2 * f.faulty.Hits, flagged + f.faulty.Of}.figure("f1"), percentage("balanced", (f.faulty.percent()+100-f.sound.percent())/2),
	}
}

func (sc Scorer) claims(set string, answers []*Sample) (rows []Row) {
	byName := map[string]*flags{}
	for _, s := range answers {
		flagged := slices.ContainsFunc(diagnose.Run(s.Run, sc.Options).Claims, func(c verdict.Claim) bool { return c.Label != verdict.Supported })
		names := []string{set}
		if s.TaskType != "" {
			names = append(names, set+"/"+s.TaskType)
		}
		for _, name := range names {
			if byName[name] == nil {
				byName[name] = &flags{}
			}
			byName[name].count(*s.Hallucinated, flagged)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		rows = append(rows, Row{name, byName[name].figures()})
	}
	return rows
}
