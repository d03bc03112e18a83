package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
)

// Title names the task.
func (t *Task) Title() string {
	if t.Pooled && (t.Name == keys.Unknown || t.Name == t.Set) {
		return "all runs of " + t.Set
	} else if t.Pooled {
		return fmt.Sprintf("all runs of agent %s in %s", t.Name, t.Set)
	}
	return t.Set + " / " + t.Name
}

// Tally counts the task's runs and blocks.
func (t *Task) Tally() string {
	tally := fmt.Sprintf("%s, %d failed", display.Count(t.Runs, "run"), t.Failed)
	if t.Missing == "" {
		tally += fmt.Sprintf("; %s of steps in %s", percent(t.Coverage), display.Count(len(t.Blocks), "block"))
	}
	return tally
}

// mostLuck is the most at which a finding is stated without doubt.
const mostLuck = 0.1

// doubtful reports whether luck alone could well have made the block a trap or a core.
func (b *Block) doubtful() bool { return b.Side != landscape.Neither && b.Luck > mostLuck }

// Sentence is the block's finding, with its doubt.
func (b *Block) Sentence() string {
	if b.doubtful() {
		return b.Finding + " (could be chance)"
	}
	return b.Finding
}

// Headline returns the blocks of a side that a reader should see: the strongest, and a few more if they are beyond doubt.
func (t *Task) Headline(side landscape.Side) (blocks []*Block) {
	const most = 5
	for i, b := range t.On(side) {
		if len(blocks) < most && (i == 0 || !b.doubtful()) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// ClearTraps counts those that are beyond doubt.
func (t *Task) ClearTraps() int {
	return len(slices.DeleteFunc(t.On(landscape.Trap), (*Block).doubtful))
}

func (t *Task) isFlat() bool {
	return !slices.ContainsFunc(t.Blocks, func(b *Block) bool { return b.Side != landscape.Neither })
}

func whyFlat(p landscape.Params) string {
	return fmt.Sprintf("that takes a block which %d runs enter and %[1]d avoid, with different results", p.MinVisitors)
}

// Notes are the task's caveats, basins, gates and loops, as a label and a sentence each.
func (t *Task) Notes() (notes [][2]string) {
	const mostLoops = 3
	add := func(label, format string, args ...any) {
		notes = append(notes, [2]string{label, fmt.Sprintf(format, args...)})
	}
	if t.Pooled {
		add("note", "these runs have no task key (test.case.name) and may have had different jobs, so this is weaker evidence")
	}
	if t.Dropped > 0 {
		add("note", "%s left out, past max_runs or max_nodes", display.Count(t.Dropped, "run"))
	}
	if t.isFlat() {
		add("note", "no trap or core: %s", whyFlat(t.built.Params))
	}
	for _, basin := range t.Basins {
		// One that holds most of the map says only that the task is hard, and one that runs leave at once is no basin to a reader.
		if 2*len(basin.Blocks) <= len(t.Blocks) && basin.Escape <= t.built.Params.Sticky {
			add("basin", "most runs through %s fail, and only %s leave within %d moves", numbers(basin.Blocks), percent(landscape.Number(basin.Escape)), t.built.Params.Horizon)
		}
	}
	if i := slices.IndexFunc(t.Gates, func(g landscape.Gate) bool { return t.Blocks[g.Block].Luck <= mostLuck }); i >= 0 {
		gate := t.Gates[i]
		add("gate", "of the runs that met trouble, the %d that then %s succeeded %.0f points more often than the rest [block %d]",
			gate.Runs, t.Blocks[gate.Block].Name, 100*gate.Uplift, gate.Block)
	}
	shown := 0
	for _, loop := range t.Loops {
		// Reading five records in a row is a loop too. It is news only if its runs do worse.
		if float64(len(t.Loops))*t.built.Luck(loop.Runs, loop.Failed, false) <= mostLuck && shown < mostLoops {
			var names []string
			for _, b := range loop.Blocks {
				names = append(names, t.Blocks[b].Name)
			}
			add("loop", "%d of %d runs that repeatedly %s failed; %d of %d others did [%s]",
				loop.Failed, loop.Runs, strings.Join(names, ", then "), t.Failed-loop.Failed, t.Runs-loop.Runs, numbers(loop.Blocks))
			shown++
		}
	}
	return notes
}

func numbers(blocks []int) string {
	const most = 8
	var list []string
	for _, b := range blocks[:min(len(blocks), most)] {
		list = append(list, fmt.Sprint(b))
	}
	if len(blocks) > most {
		list = append(list, fmt.Sprint("and ", len(blocks)-most, " more"))
	}
	if len(blocks) == 1 {
		return "block " + list[0]
	}
	return "blocks " + strings.Join(list, ", ")
}

// Summary says how much data there was.
func (r *Report) Summary() string {
	summary := fmt.Sprintf("%s of %s; %d with enough data", display.Count(r.Runs, "run"), display.Count(len(r.Tasks), "task"), r.Built)
	if r.Unknown > 0 {
		summary += fmt.Sprintf("; %s left out for want of an outcome (a gen_ai.evaluation.result event or a failed_when condition gives one)", display.Count(r.Unknown, "run"))
	}
	if r.Dropped > 0 {
		summary += fmt.Sprintf("; %s left out, past max_runs or max_nodes", display.Count(r.Dropped, "run"))
	}
	if r.Unplaced > 0 {
		summary += fmt.Sprintf("; %s with no step in any block", display.Count(r.Unplaced, "run"))
	}
	return summary
}

// Ranked returns the tasks that have a landscape, those with the strongest trap first.
func (r *Report) Ranked() []*Task {
	tasks := slices.DeleteFunc(slices.Clone(r.Tasks), func(t *Task) bool { return t.Missing != "" })
	// The field is scaled within its task. The seed is not, and the root of the runs makes it a measure of evidence.
	strength := func(t *Task) (strongest float64) {
		for _, b := range t.Blocks {
			if b.Side == landscape.Trap {
				strongest = max(strongest, float64(b.Seed*b.Seed)*float64(t.Runs))
			}
		}
		return strongest
	}
	slices.SortStableFunc(tasks, func(a, b *Task) int { return cmp.Compare(strength(b), strength(a)) })
	return tasks
}

func percent(n landscape.Number) string { return figure("%.0f%%", 100*n) }

func figure(format string, n landscape.Number) string {
	if !n.Defined() {
		return "n/a"
	}
	return strings.Replace(fmt.Sprintf(format, float64(n)), "-0.00", "+0.00", 1)
}
