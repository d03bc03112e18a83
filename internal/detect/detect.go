// Package detect finds what went wrong in a run. Each detector is one value in one file: it reads a Case and
// reports findings with evidence that a person can check. It keeps no state.
package detect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Registry lists every detector. Where two explain one symptom equally well, the earlier one is believed.
var Registry = []*Detector{
	wrongTool, badArgument, promptInjection, dataLeak, failedPrecondition, loop, contextWindow,
	toolError, retryStorm, retrieval, memory, hallucination, runStatus, pointOfNoReturn,
}

// Names lists the detectors' names, sorted.
func Names() (names []string) {
	for _, d := range Registry {
		names = append(names, d.Name)
	}
	slices.Sort(names)
	return names
}

// The detectors whose findings the ranker weighs apart from the others.
const (
	ToolError     = "tool_error"
	Hallucination = "hallucination"
)

// Detector is one check.
type Detector struct {
	// Name is the same in configuration, verdicts and docs.
	Name string
	// Threshold is the default of the detector's one setting, or 0 if it has none.
	Threshold float64
	needs     []need
	check     func(c *Case, threshold float64)
}

// Weight says what a finding means for the run.
type Weight uint8

// The weights, lightest first.
const (
	// Hint is worth a look only if the run failed for a reason that we cannot see.
	Hint Weight = iota
	// Recovered went wrong, and the run got past it.
	Recovered
	// Soft makes the run suspect.
	Soft
	// Hard fails the run.
	Hard
)

// Finding is one thing that a detector found.
type Finding struct {
	Detector string
	// Step is to blame. It is nil when the step at fault left no trace at all.
	Step *run.Step
	// Turn is the earlier turn that Step belongs to, or nil.
	Turn *run.Run
	// Symptom is where the trouble showed, if that is a later step.
	Symptom *run.Step
	// Before is a failed step whose own finding this one leads, because it names the trouble better.
	Before *run.Step
	Weight Weight
	Fault  verdict.Fault
	// Unsure is set when the failure is plain but its cause could as well lie elsewhere.
	Unsure bool
	// Undecided is set on a hint that keeps the run from being called ok, though the trace cannot show it wrong.
	Undecided bool
	// Summary names steps, tools and arguments, and quotes no content.
	Summary  string
	Evidence []string
	// Problem is the same for the same trouble in another run: roles and wording, with no values.
	Problem string

	// The rest is for fixes, and is not masked. Argument is the path of the argument at fault, and Rule what
	// its tool asks of it, where the value was refused for its form.
	Argument, Rule string
	// Harmful lists content that the model should not have been shown.
	Harmful []string
}

// Config is a user's settings for one detector.
type Config struct {
	Enabled   *bool    `mapstructure:"enabled"`
	Threshold *float64 `mapstructure:"threshold"`
}

// Configs holds the settings by detector.
type Configs map[string]Config

// Check names the first setting that is not allowed.
func (configs Configs) Check() error {
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		i := slices.IndexFunc(Registry, func(d *Detector) bool { return d.Name == name })
		switch threshold := configs[name].Threshold; {
		case i < 0:
			return fmt.Errorf("%s is no detector; use one of %s", name, strings.Join(Names(), ", "))
		case threshold != nil && Registry[i].Threshold == 0:
			return fmt.Errorf("%s::threshold is not allowed; this detector takes only enabled", name)
		case threshold != nil && !(*threshold > 0):
			return fmt.Errorf("%s::threshold must be above 0", name)
		}
	}
	return nil
}

// Run applies the enabled detectors, and lists those that the trace recorded too little for.
func Run(c *Case, configs Configs) (findings []Finding, unchecked []verdict.Unchecked) {
	unchecked = []verdict.Unchecked{}
	for _, d := range Registry {
		config, threshold := configs[d.Name], d.Threshold
		if config.Enabled != nil && !*config.Enabled {
			continue
		}
		if config.Threshold != nil {
			threshold = *config.Threshold
		}
		// A detector that lacks something still reports what it can see without it.
		if i := slices.IndexFunc(d.needs, func(n need) bool { return n.lacking(c.Run) }); i >= 0 {
			unchecked = append(unchecked, verdict.Unchecked{Detector: d.Name, Needs: d.needs[i].what})
		}
		c.detector, c.reported = d.Name, 0
		d.check(c, threshold)
	}
	return c.findings, unchecked
}
