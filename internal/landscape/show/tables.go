package show

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/study"
)

// Table is figures as both the text and the page show them. Its first row, if any, is the heading.
type Table struct {
	Title, About string
	Rows         [][]string
	Remarks      []string
}

func (t *Table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

func (t *Table) remark(format string, args ...any) {
	t.Remarks = append(t.Remarks, fmt.Sprintf(format, args...))
}

// Tables are the figures over all tasks.
func (r *Report) Tables() (tables []Table) {
	if r.Built > 0 {
		tables = append(tables, r.demandTable(), r.supplyTable(), r.triggerTable())
	}
	if r.Analyses != nil {
		tables = append(tables, analysesTable(r.Analyses), stabilityTable(r.Analyses))
	}
	if missing := r.missingTable(); len(missing.Rows) > 1 {
		tables = append(tables, missing)
	}
	return tables
}

func cells(label string, estimates ...study.Estimate) []string {
	row := []string{label}
	for _, e := range estimates {
		cell := figure("%+.2f", e.Value)
		if e.Low.Defined() {
			cell += fmt.Sprintf(" [%s, %s]", figure("%+.2f", e.Low), figure("%+.2f", e.High))
		}
		if e.Clear() {
			cell += " *"
		}
		row = append(row, cell)
	}
	return row
}

func (r *Report) demandTable() Table {
	t := Table{Title: "Demand", About: "The share of good runs with each event, less that of bad runs. * marks a 95% interval that leaves out zero."}
	t.add("", "reached a core", "entered a trap", "a core after a trap")
	t.add(cells("all tasks", r.Demand.List()...)...)
	for _, set := range r.Sets {
		if len(r.Sets) > 1 {
			t.add(cells(set.Name, set.Demand.List()...)...)
		}
	}
	t.add(cells("in sample (biased)", r.InSample.List()...)...)
	switch {
	case r.Demand.Trap.High < 0 && slices.ContainsFunc(r.Ranked(), func(t *Task) bool { return t.Pooled }):
		t.remark("Runs that enter a trap do worse. With no task key, a trap may only mark the harder jobs.")
	case r.Demand.Trap.High < 0:
		t.remark("Runs that enter a trap do worse, so prevention should pay.")
	default:
		t.remark("The traps do not clearly predict failure in runs that had no part in finding them. Take them as leads, and add runs.")
	}
	if r.Demand.Repair.Low > 0 {
		t.remark("Good runs more often get back to a core, so recovery should pay.")
	}
	return t
}

func (r *Report) supplyTable() Table {
	t := Table{Title: "Supply", About: fmt.Sprintf("How much more often the runs of each %s meet an event than those of the mean %[1]s, on the same tasks.", r.CohortBy)}
	if len(r.Supply) < 2 {
		t.remark("No two groups of runs differ in %s, so there is nothing to compare.", r.CohortBy)
		return t
	}
	t.add(r.CohortBy, "reached a core", "entered a trap", "a core after a trap", "runs", "trapped", "still succeeded")
	for _, s := range r.Supply {
		t.add(append(cells(s.Cohort, s.List()...), fmt.Sprint(s.Runs), fmt.Sprint(s.Trapped), fmt.Sprint(s.Survived))...)
		if s.Trap.Low > 0 {
			t.remark("%s walks into traps more often than the others.", s.Cohort)
		}
		if s.Repair.Low > 0 {
			t.remark("%s goes from a trap to a core more often than the others.", s.Cohort)
		}
	}
	return t
}

func (r *Report) triggerTable() Table {
	t := Table{Title: "Early warning", About: "How often it would have fired, with each run checked against traps found without it."}
	t.add("threshold", "failed runs", "good runs")
	share := func(fired, runs int) string {
		return fmt.Sprintf("%d of %d (%s)", fired, runs, percent(landscape.Number(fired)/landscape.Number(runs)))
	}
	for _, f := range r.Trigger {
		t.add(fmt.Sprintf("%.2f", f.Threshold), share(f.BadFired, f.Bad), share(f.GoodFired, f.Good))
		if f.Threshold == r.Params.Trigger.Threshold && f.Misleads() {
			t.remark("At %.2f it fires on good runs at least half as often as on failed ones, so the Collector would give no warnings.", f.Threshold)
		}
	}
	return t
}

func analysesTable(a *study.Analyses) Table {
	t := Table{Title: "Analyses", About: "The share of each event's variance that a factor explains, and whether cohorts keep their order across sets."}
	t.add("event", "cohort", a.GroupedBy, "Kendall", "Spearman")
	effect := func(e study.Effect) string {
		return fmt.Sprintf("%s (p %s)", percent(e.Share), strings.Replace(figure("%.3f", e.P), "0.000", "< 0.001", 1))
	}
	pairs := 0
	for i, name := range study.EventNames {
		v, order := a.Variance.List()[i], a.Agreement.List()[i]
		t.add(name, effect(v.Cohort), effect(v.Group), figure("%+.2f", order.Kendall), figure("%+.2f", order.Spearman))
		pairs += order.Pairs
	}
	if pairs == 0 {
		t.remark("Comparing orders takes two sets of tasks that share three cohorts.")
	}
	t.remark("Supply × demand against success, over %s of a cohort and a set: Pearson %s, Spearman %s.",
		display.Count(a.Fit.Cells, "pair"), figure("%+.2f", a.Fit.Pearson), figure("%+.2f", a.Fit.Spearman))
	t.remark("Steering around a trap changes the modelled chance of success by %s, and around a control block by %s (%s, in sample).",
		figure("%+.2f", a.Redirects.Gain), figure("%+.2f", a.Redirects.ControlGain), display.Count(a.Redirects.Traps, "trap"))
	t.remark("A task's profile names its cohort %s of the time; chance is %s.", percent(a.Separation.Accuracy), percent(a.Separation.Chance))
	if s := a.Sharing; s.Built == 0 {
		t.remark("No cohort has enough runs of one task for a graph of its own.")
	} else {
		t.remark("In %d of %d cases a cohort has enough runs for its own graph. It places %s of steps, the shared one %s, and their traps overlap by %s.",
			s.Built, s.Tried, percent(s.OwnCoverage), percent(s.SharedCoverage), percent(s.Overlap))
	}
	return t
}

func stabilityTable(a *study.Analyses) Table {
	t := Table{Title: "Stability", About: "The same runs with one thing changed."}
	t.add("change", "overlap of trap steps", "landscapes", "trap demand")
	for _, v := range a.Stability {
		t.add(v.Change, percent(v.Overlap), fmt.Sprint(v.Landscapes), figure("%+.2f", v.TrapDemand))
	}
	return t
}

func (r *Report) missingTable() Table {
	t := Table{Title: "Too little data"}
	t.add("task", "what is missing")
	lacking := map[string][]*Task{}
	for _, task := range r.Tasks {
		if task.Missing != "" {
			lacking[task.Missing] = append(lacking[task.Missing], task)
		}
	}
	for _, missing := range slices.Sorted(maps.Keys(lacking)) {
		t.add(titles(lacking[missing]), missing)
	}
	return t
}

// titles names the first few tasks.
func titles(tasks []*Task) string {
	const most = 2
	var names []string
	for _, task := range tasks[:min(len(tasks), most)] {
		names = append(names, task.Title())
	}
	if len(tasks) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(tasks)-most)
	}
	return strings.Join(names, ", ")
}
