package keys

import (
	"cmp"
	"time"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/secret"
	"github.com/culprit/culprit/internal/verdict"
)

// Task names the runs that can be compared.
type Task struct {
	// Set is the group of tasks that this one belongs to.
	Set  string `json:"set"`
	Name string `json:"task"`
	// Pooled is set when the runs had no task key, and share only their agent, which Name then is.
	Pooled bool `json:"pooled"`
}

// Run is a finished run whose outcome is known. It shares no memory with the trace, and its names are masked.
type Run struct {
	ID     string    `json:"id"`
	Task   Task      `json:"task"`
	Cohort string    `json:"cohort"`
	Time   time.Time `json:"time"`
	// Outcome is from 0 for failure to 1 for success.
	Outcome float64 `json:"outcome"`
	Steps   []Step  `json:"steps"`
}

// Good reports whether the run counts as a success.
func (r *Run) Good() bool { return r.Outcome >= 0.5 }

// Cohorts are the ways to tell runs of one task apart.
var Cohorts = map[string]func(*run.Run) string{
	"model":   usualModel,
	"prompt":  firstPrompt,
	"version": func(r *run.Run) string { return r.ServiceVersion },
	"service": func(r *run.Run) string { return r.Service },
	"agent":   func(r *run.Run) string { return r.Agent },
}

// Record describes a finished run. cohort is a key of Cohorts.
func Record(r *run.Run, outcome float64, cohort string, actions Actions) Run {
	// Suites, services and models are named by whoever set them up, and cannot repeat what a run has read.
	own, given := &names{run: r}, (&secret.Masker{Patterns: r.Private}).Quote
	task := Task{Set: label(cmp.Or(r.Suite, r.Service), given), Name: label(cmp.Or(r.Task, r.Agent), own.clean), Pooled: r.Task == ""}
	return Run{ID: r.TraceID.String(), Task: task, Cohort: label(Cohorts[cohort](r), given), Time: r.End.UTC(), Outcome: outcome, Steps: encode(own, actions)}
}

// OutcomeOf is 1 for a verdict of success and 0 for one of failure. Any other is not known.
func OutcomeOf(outcome verdict.Outcome) (value float64, known bool) {
	if outcome == verdict.OutcomeOK || outcome == verdict.OutcomeRecovered {
		return 1, true
	}
	return 0, outcome == verdict.OutcomeFailed
}

// Unknown stands for a name that the trace lacks.
const Unknown = "unknown"

func usualModel(r *run.Run) (usual string) {
	calls := map[string]int{}
	for _, step := range r.Steps {
		if step.Model != "" {
			if calls[step.Model]++; calls[step.Model] > calls[usual] {
				usual = step.Model
			}
		}
	}
	return usual
}

func firstPrompt(r *run.Run) string {
	if instructions := r.FirstInstructions(); instructions != nil {
		return "prompt " + hash(instructions.Value)
	}
	return ""
}
