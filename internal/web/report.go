package web

import (
	"cmp"
	"io"
	"slices"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/report"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// A report lists every run, but shows only so many in full, so that it can still be attached and opened.
const maxInFull, maxInFullInGroup = 100, 10

// Diagnosed is a run and the verdict on it.
type Diagnosed struct {
	Run     *run.Run
	Verdict verdict.Verdict
}

type reportPage struct {
	Runs     int
	Outcomes []outcomeCount
	Groups   []*group
}

type outcomeCount struct {
	Outcome verdict.Outcome
	Runs    int
}

// group is the runs with one problem or, where they have none, with one outcome.
type group struct {
	Runs []Diagnosed
	// InFull is how many of the first runs are shown in full.
	InFull int
}

var worstFirst = []verdict.Outcome{
	verdict.OutcomeFailed, verdict.OutcomeSuspect, verdict.OutcomeIncomplete, verdict.OutcomeRecovered,
	verdict.OutcomePaused, verdict.OutcomeUnknown, verdict.OutcomeOK,
}

// WorstFirst orders outcomes as they are shown.
func WorstFirst(a, b verdict.Outcome) int {
	return slices.Index(worstFirst, a) - slices.Index(worstFirst, b)
}

func byOutcome(a, b Diagnosed) int { return WorstFirst(a.Verdict.Outcome, b.Verdict.Outcome) }

// WriteReport writes one page with the runs grouped by problem, the worst and most frequent first.
func WriteReport(w io.Writer, runs []Diagnosed) error {
	page, groups := reportPage{Runs: len(runs)}, map[string]*group{}
	for _, r := range slices.SortedStableFunc(slices.Values(runs), byOutcome) {
		if n := len(page.Outcomes); n == 0 || page.Outcomes[n-1].Outcome != r.Verdict.Outcome {
			page.Outcomes = append(page.Outcomes, outcomeCount{Outcome: r.Verdict.Outcome})
		}
		page.Outcomes[len(page.Outcomes)-1].Runs++
		key := cmp.Or(r.Verdict.Problem, string(r.Verdict.Outcome))
		if groups[key] == nil {
			groups[key] = &group{}
			page.Groups = append(page.Groups, groups[key])
		}
		groups[key].Runs = append(groups[key].Runs, r)
	}
	slices.SortStableFunc(page.Groups, func(a, b *group) int { return cmp.Or(byOutcome(a.Runs[0], b.Runs[0]), len(b.Runs)-len(a.Runs)) })

	// Each group gets one run in full before any gets a second.
	room := maxInFull
	for round := range maxInFullInGroup {
		for _, g := range page.Groups {
			if room > 0 && round < len(g.Runs) {
				g.InFull, room = g.InFull+1, room-1
			}
		}
	}
	return Templates().ExecuteTemplate(w, "report", page)
}

// Example is the verdict that stands for the group.
func (g *group) Example() verdict.Verdict { return g.Runs[0].Verdict }

func (g *group) Tally() string {
	counts := map[verdict.Outcome]int{}
	for _, r := range g.Runs {
		counts[r.Verdict.Outcome]++
	}
	if len(counts) == 1 {
		return display.Count(len(g.Runs), "run")
	}
	return report.Tally(counts)
}

func (g *group) Views() (views []RunView) {
	for _, r := range g.Runs[:g.InFull] {
		views = append(views, NewRunView(r.Run, r.Verdict))
	}
	return views
}

func (g *group) Rest() []Diagnosed { return g.Runs[g.InFull:] }
