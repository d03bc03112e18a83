package eval

import (
	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// appeal is a labelled failure, with the rules' verdict and the one that stands after the judge.
type appeal struct {
	sample        *Sample
	rules, judged verdict.Verdict
}

// ScoreJudge has ask put every labelled failure of low confidence to a judge, and scores the verdicts before and after.
// The judge is shown no label, only that the run failed.
func (sc Scorer) ScoreJudge(sets []Set, ask func([]judge.Question) error) (Table, error) {
	var questions []judge.Question
	appeals := make([][]*appeal, len(sets))
	for i, set := range sets {
		for _, s := range filter(set.Samples, (*Sample).hasCause) {
			r, options := s.asFailed(), sc.optionsFor(s)
			a := &appeal{sample: s, rules: diagnose.Run(r, options)}
			a.judged, appeals[i] = a.rules, append(appeals[i], a)
			if judge.Wanted(&a.rules) {
				questions = append(questions, judge.Question{Run: r, Verdict: a.rules, Answer: func(opinion *run.Opinion) bool {
					a.judged = diagnose.Run(r.With(opinion), options)
					return true
				}})
			}
		}
	}
	if err := ask(questions); err != nil {
		return Table{}, err
	}
	table := Table{Title: "Judge: % of labelled failures blamed rightly without and with it, and the runs that it put right or wrong"}
	for i, set := range sets {
		if len(appeals[i]) > 0 {
			table.Rows = append(table.Rows, Row{set.Name, judgeFigures(appeals[i])})
		}
	}
	return table, nil
}

func judgeFigures(appeals []*appeal) []Figure {
	var without, with, whenAgreed Rate
	var asked, decided, gained, lost int
	for _, a := range appeals {
		was, is := a.sample.placeOfCause(&a.rules) == 0, a.sample.placeOfCause(&a.judged) == 0
		without.count(was)
		with.count(is)
		if judge.Wanted(&a.rules) {
			asked++
		}
		if a.judged.Judge == nil {
			continue
		}
		decided++
		switch {
		case a.judged.Judge.Agreed:
			whenAgreed.count(is)
		case is && !was:
			gained++
		case was && !is:
			lost++
		}
	}
	return []Figure{
		size(len(appeals)), count("asked", asked), count("decided", decided), without.figure("top-1-rules"), with.figure("top-1-judged"),
		with.interval(), count("put-right", gained), count("put-wrong", lost), whenAgreed.counted("right-when-agreed"),
	}
}
