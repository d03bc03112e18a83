// Package show presents landscapes as JSON, text and HTML.
package show

import (
	"io"
	"slices"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/dynamics"
	"github.com/culprit/culprit/internal/landscape/study"
)

// Report is all that is shown. As JSON it is the output of culprit landscape.
type Report struct {
	Schema int `json:"schema"`
	Runs   int `json:"runs"`
	// Unknown counts the runs left out because their outcome is not known, and Dropped those past a limit.
	Unknown  int    `json:"unknown_outcome"`
	Dropped  int    `json:"dropped"`
	CohortBy string `json:"cohort_by"`
	// Built counts the tasks with enough data, and Unplaced their runs that have no step in any block.
	Built    int `json:"built"`
	Unplaced int `json:"unplaced"`

	Tasks    []*Task                        `json:"tasks"`
	Supply   []study.Supply                 `json:"supply"`
	Demand   study.PerEvent[study.Estimate] `json:"demand"`
	InSample study.PerEvent[study.Estimate] `json:"demand_in_sample"`
	Sets     []Set                          `json:"sets"`
	Trigger  []study.Firing                 `json:"trigger"`
	Analyses *study.Analyses                `json:"analyses,omitempty"`
	Params   landscape.Params               `json:"params"`
}

// Set is the demand of one set of tasks.
type Set struct {
	Name   string                         `json:"set"`
	Tasks  int                            `json:"tasks"`
	Demand study.PerEvent[study.Estimate] `json:"demand"`
}

// Task is one landscape.
type Task struct {
	landscape.Task
	Missing  string           `json:"missing,omitempty"`
	Runs     int              `json:"runs"`
	Failed   int              `json:"failed"`
	Dropped  int              `json:"dropped"`
	Coverage landscape.Number `json:"coverage"`

	Blocks    []*Block               `json:"blocks"`
	Paths     []Path                 `json:"paths,omitempty"`
	Basins    []landscape.Basin      `json:"basins,omitempty"`
	Gates     []landscape.Gate       `json:"gates,omitempty"`
	Loops     []landscape.Loop       `json:"loops,omitempty"`
	Dynamics  *dynamics.Dynamics     `json:"dynamics,omitempty"`
	Redirects []dynamics.Redirection `json:"redirects,omitempty"`

	built  *landscape.Landscape
	traces *Traces
}

// Block is a group of alike steps.
type Block struct {
	ID      int              `json:"id"`
	Name    string           `json:"name"`
	Finding string           `json:"finding"`
	Side    landscape.Side   `json:"side,omitempty"`
	Role    dynamics.Role    `json:"role"`
	Field   landscape.Number `json:"field"`
	Seed    landscape.Number `json:"seed"`
	// Luck bounds the chance that, with outcomes dealt at random, some block would lean as far to this one's side.
	Luck     landscape.Number `json:"luck"`
	Keys     []string         `json:"keys"`
	Steps    int              `json:"steps"`
	Visitors int              `json:"visitors"`
	Failed   int              `json:"failed"`
}

// Path is one run's way through the blocks.
type Path struct {
	TraceID string  `json:"trace_id"`
	Cohort  string  `json:"cohort"`
	Outcome float64 `json:"outcome"`
	Blocks  []int   `json:"blocks"`
	landscape.Events
	// TrapSteps are the numbers of its steps in a trap, as culprit steps counts them.
	TrapSteps []int `json:"trap_steps,omitempty"`
}

// Options say what a report holds beyond the landscapes.
type Options struct {
	Params   landscape.Params
	CohortBy string
	Unknown  int
	// Thresholds are those at which the trigger is tried on the runs.
	Thresholds []float64
	Analyses   bool
	// Traces, if set, lets the report quote steps.
	Traces *Traces
}

// DefaultThresholds are the trigger's own and some stricter ones.
func DefaultThresholds(p landscape.Params) []float64 {
	return slices.Compact(slices.Sorted(slices.Values([]float64{p.Trigger.Threshold, 0.35, 0.55, 0.75, 0.95})))
}

// New studies the landscapes, which are as landscape.BuildAll returns them.
func New(all []*landscape.Landscape, o Options) *Report {
	built, resamples := study.Built(all), o.Params.Resamples
	r := &Report{
		Schema: 1, Unknown: o.Unknown, CohortBy: o.CohortBy, Built: len(built), Params: o.Params, Tasks: []*Task{}, Sets: []Set{},
		Supply: study.Supplies(built, resamples), Demand: study.Demand(built, resamples), InSample: study.DemandInSample(built, resamples),
		Trigger: study.Backtest(all, o.Params.Trigger, o.Thresholds),
	}
	for _, set := range study.Sets(built) {
		r.Sets = append(r.Sets, Set{set.Name, len(set.Landscapes), study.Demand(set.Landscapes, resamples)})
	}
	for _, l := range all {
		task := newTask(l, o)
		r.Tasks, r.Runs, r.Dropped = append(r.Tasks, task), r.Runs+task.Runs, r.Dropped+task.Dropped
		for _, path := range task.Paths {
			if len(path.Blocks) == 0 {
				r.Unplaced++
			}
		}
	}
	if o.Analyses && len(built) > 0 {
		r.Analyses = study.Analyse(built)
	}
	return r
}

func newTask(l *landscape.Landscape, o Options) *Task {
	t := &Task{
		Task: l.Task, Missing: l.Missing, Runs: len(l.Walks), Failed: l.Failed(), Dropped: l.Dropped, Coverage: landscape.Number(l.Coverage()),
		Blocks: []*Block{}, Basins: l.Basins, Gates: l.Gates, Loops: l.Loops, Dynamics: dynamics.Of(l), built: l, traces: o.Traces,
	}
	if l.Missing != "" {
		return t
	}
	roles, spellings, candidates := dynamics.Roles(l), o.Traces.spellings(l), float64(l.Candidates())
	for _, b := range l.Blocks {
		t.Blocks = append(t.Blocks, &Block{
			ID: b.ID, Name: l.Name(b, spellings), Finding: l.Finding(b, spellings), Side: b.Side, Role: roles[b.ID],
			Field: landscape.Number(b.Field), Seed: landscape.Number(b.Seed), Keys: l.Telling(b),
			Steps: len(b.Members), Visitors: len(b.Visitors), Failed: b.Failed,
			Luck: landscape.Number(min(1, candidates*l.Luck(len(b.Visitors), b.Failed, b.Seed > 0))),
		})
	}
	for _, w := range l.Walks {
		path := Path{TraceID: w.ID, Cohort: w.Cohort, Outcome: w.Outcome, Blocks: w.Compact, Events: w.Events}
		for _, step := range w.Trapped {
			path.TrapSteps = append(path.TrapSteps, w.Steps[step].Number)
		}
		t.Paths = append(t.Paths, path)
	}
	if o.Analyses {
		t.Redirects = dynamics.Redirect(l)
	}
	return t
}

// On returns the blocks on one side, in the order of landscape.On.
func (t *Task) On(side landscape.Side) (blocks []*Block) {
	for _, b := range t.built.On(side) {
		blocks = append(blocks, t.Blocks[b.ID])
	}
	return blocks
}

// WriteJSON writes the report as one object.
func (r *Report) WriteJSON(w io.Writer) error { return display.WriteJSON(w, r) }
