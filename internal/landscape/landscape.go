// Package landscape pools the runs of a task, groups their alike steps into blocks, and marks the blocks that good
// runs and bad runs favour. It shows association, not cause.
//
// The method is TraceGraph, by Nian et al. (2026), arXiv:2605.31308.
package landscape

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/culprit/culprit/internal/landscape/graph"
	"github.com/culprit/culprit/internal/landscape/keys"
)

// Task names the runs that can be compared.
type Task = keys.Task

// Run is a finished run whose outcome is known.
type Run = keys.Run

// Landscape is what the runs of one task show.
type Landscape struct {
	Task
	Params Params
	// Missing says why there are no blocks, if so.
	Missing string
	// Dropped counts the runs past MaxRuns or MaxNodes.
	Dropped int

	// Walks are in the order of their ids.
	Walks  []*Walk
	Blocks []*Block
	// Adjacent joins the blocks that share a step or follow each other in a run.
	Adjacent graph.Graph
	Weights  keys.Weights
	Basins   []Basin
	Gates    []Gate
	Loops    []Loop
}

// Block is a group of alike steps. Its ID is its index in Blocks.
type Block struct {
	ID int
	// Size counts the graph's nodes, which leave out the surplus copies of a step.
	Size    int
	Members []Place
	// Visitors are the indexes of the walks with a step here, and Failed is how many of them failed.
	Visitors []int
	Failed   int
	// HasCut is set when one of its steps alone joins it to more of the graph.
	HasCut      bool
	Seed, Field float64
	Side        Side
}

// Place is a step, by the index of its walk and its own index there.
type Place struct{ Walk, Step int }

// Walk is a run's way through the blocks.
type Walk struct {
	Run
	// Sets are the steps' keys as they were compared.
	Sets []keys.Set
	// Primary is each step's block, or None.
	Primary []int
	// Path is Primary without the gaps, and Compact is Path without repeats.
	Path, Compact []int
	// Events and Trapped, the indexes of the steps in a trap, come from a field that this run had no part in.
	Events  Events
	Trapped []int
	// InSample comes from the field of all runs. It flatters the method, and is for comparison with the paper.
	InSample Events
}

// None stands for no block.
const None = -1

// BuildAll builds the landscape of each task, in the order of their sets and names.
func BuildAll(runs []Run, p Params) []*Landscape {
	byTask := map[Task][]Run{}
	named := namedCohorts(runs, p.MinRuns)
	for _, r := range runs {
		if !named[r.Cohort] {
			r.Cohort = OtherCohorts
		}
		byTask[r.Task] = append(byTask[r.Task], r)
	}
	var all []*Landscape
	for _, task := range slices.SortedFunc(maps.Keys(byTask), func(a, b Task) int {
		return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Name, b.Name), cmp.Compare(fmt.Sprint(a.Pooled), fmt.Sprint(b.Pooled)))
	}) {
		all = append(all, Build(byTask[task], p))
	}
	return all
}

// OtherCohorts is the cohort of the runs whose own is too rare to be compared.
const OtherCohorts = "other cohorts"

// namedCohorts returns all of up to 50, and otherwise the largest. A prompt that holds the time is new in every run.
func namedCohorts(runs []Run, minRuns int) map[string]bool {
	const most = 50
	counts, named := map[string]int{}, map[string]bool{}
	for _, r := range runs {
		counts[r.Cohort]++
	}
	largest := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, cohort := range largest[:min(len(largest), most)] {
		named[cohort] = len(largest) <= most || counts[cohort] >= minRuns
	}
	return named
}

// Build builds the landscape of runs, which are of one task. Their order does not matter.
func Build(runs []Run, p Params) *Landscape {
	l := &Landscape{Params: p}
	if len(runs) > 0 {
		l.Task = runs[0].Task
	}
	l.admit(runs)
	if l.Missing = l.lack(); l.Missing != "" {
		return l
	}
	if l.findBlocks(); len(l.Blocks) < 2 {
		l.Missing, l.Blocks = fmt.Sprintf("needs 2 groups of alike steps, has %d", len(l.Blocks)), nil
		return l
	}
	l.tracePaths()
	l.spreadField()
	l.findBasins()
	l.findGates()
	l.findLoops()
	return l
}

func (l *Landscape) lack() string {
	switch runs, failed := len(l.Walks), l.Failed(); {
	case runs < l.Params.MinRuns && l.Dropped > 0:
		return fmt.Sprintf("needs %d runs, and only %d fit in max_nodes", l.Params.MinRuns, runs)
	case runs < l.Params.MinRuns:
		return fmt.Sprintf("needs %d runs with a known outcome, has %d", l.Params.MinRuns, runs)
	case failed == 0:
		return fmt.Sprintf("needs a failed run; all %d succeeded", runs)
	case failed == runs:
		return fmt.Sprintf("needs a successful run; all %d failed", runs)
	}
	return ""
}

// Failed counts the runs that failed.
func (l *Landscape) Failed() (n int) {
	for _, w := range l.Walks {
		if !w.Good() {
			n++
		}
	}
	return n
}

// Runs returns the runs that were kept.
func (l *Landscape) Runs() []Run {
	runs := make([]Run, len(l.Walks))
	for i, w := range l.Walks {
		runs[i] = w.Run
	}
	return runs
}

// Coverage is the share of steps that lie in a block.
func (l *Landscape) Coverage() float64 {
	placed, steps := 0, 0
	for _, w := range l.Walks {
		placed, steps = placed+len(w.Path), steps+len(w.Steps)
	}
	return float64(placed) / float64(max(1, steps))
}

// On returns the blocks on one side, those with the most evidence of their own first. Where the same runs visit several,
// one that changes something is likelier to matter than the look-ups around it.
func (l *Landscape) On(side Side) []*Block {
	blocks := slices.DeleteFunc(slices.Clone(l.Blocks), func(b *Block) bool { return b.Side != side })
	writes := func(b *Block) int {
		if first := b.Members[0]; l.Walks[first.Walk].Steps[first.Step].Keys.Has(keys.Action, keys.Write) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(blocks, func(a, b *Block) int {
		return cmp.Or(cmp.Compare(b.Seed*b.Seed, a.Seed*a.Seed), writes(b)-writes(a), cmp.Compare(b.Field*b.Field, a.Field*a.Field))
	})
	return blocks
}
