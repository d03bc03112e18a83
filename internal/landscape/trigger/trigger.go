// Package trigger tells, while a run is still open, that a step looks like those that led earlier runs to fail.
package trigger

import (
	"errors"
	"maps"
	"slices"

	"github.com/culprit/culprit/internal/landscape/keys"
)

// Params say when the trigger fires.
type Params struct {
	// Threshold is the least similarity to a trap, and Margin the least lead over the nearest core.
	Threshold float64 `mapstructure:"threshold" json:"threshold"`
	Margin    float64 `mapstructure:"margin" json:"margin"`
	// WarmUp is the number of first steps that never fire, and Cooldown the number that follow a firing.
	WarmUp     int `mapstructure:"warm_up" json:"warm_up"`
	Cooldown   int `mapstructure:"cooldown" json:"cooldown"`
	MaxFirings int `mapstructure:"max_firings" json:"max_firings"`
}

// DefaultParams are those of the TraceGraph paper.
func DefaultParams() Params {
	return Params{Threshold: 0.35, Margin: 0.03, WarmUp: 2, Cooldown: 4, MaxFirings: 1}
}

// Check names the first value that is not allowed.
func (p Params) Check() error {
	switch {
	case !(p.Threshold > 0 && p.Threshold <= 1):
		return errors.New("threshold must be above 0 and at most 1")
	case !(p.Margin >= 0 && p.Margin <= 1):
		return errors.New("margin must be from 0 to 1")
	case p.WarmUp < 0 || p.Cooldown < 0:
		return errors.New("warm_up and cooldown must not be negative")
	case p.MaxFirings < 0 || p.MaxFirings > 100:
		return errors.New("max_firings must be from 0 to 100")
	}
	return nil
}

// Trap is a step that lay in a trap, with what is known of that trap.
type Trap struct {
	Keys keys.Set
	// Finding is the evidence in a sentence.
	Finding string
}

// Library holds the steps of traps and of cores. It is never changed, and so is safe for concurrent use.
type Library struct {
	traps                []Trap
	cores                int
	committing           map[string]bool
	trapIndex, coreIndex *keys.Index
}

// NewLibrary keeps the steps that are on one side only. Of equal traps the first counts. all weighs the keys.
func NewLibrary(traps []Trap, cores, all []keys.Set) *Library {
	trapsByID, coresByID := map[string]Trap{}, map[string]keys.Set{}
	for _, trap := range slices.Backward(traps) {
		trap.Keys = strip(trap.Keys)
		trapsByID[trap.Keys.ID()] = trap
	}
	for _, core := range cores {
		core = strip(core)
		coresByID[core.ID()] = core
	}
	l := &Library{committing: map[string]bool{}}
	var trapSets, coreSets []keys.Set
	for _, id := range slices.Sorted(maps.Keys(trapsByID)) {
		if _, both := coresByID[id]; !both && id != "" {
			l.traps, trapSets = append(l.traps, trapsByID[id]), append(trapSets, trapsByID[id].Keys)
			if set := trapsByID[id].Keys; Commits(set.First(keys.Action)) {
				l.committing[set.First(keys.Tool)] = true
			}
		}
	}
	for id, core := range coresByID {
		if _, both := trapsByID[id]; !both && id != "" {
			coreSets = append(coreSets, core)
		}
	}
	weights := keys.Weigh(all)
	l.cores, l.trapIndex, l.coreIndex = len(coreSets), keys.NewIndex(trapSets, weights), keys.NewIndex(coreSets, weights)
	return l
}

// strip removes what an open run cannot know, and what says nothing.
func strip(set keys.Set) keys.Set {
	return set.Without(func(key string) bool {
		channel, value := keys.Split(key)
		return channel == keys.Phase || (channel == keys.Action && value == keys.Other)
	})
}

// Size is the number of distinct steps on each side.
func (l *Library) Size() (traps, cores int) { return len(l.traps), l.cores }

// HasTrapOf reports whether a trap holds a write or a submission by the tool.
func (l *Library) HasTrapOf(tool string) bool { return l.committing[tool] }

// Match is how a step compares with the library.
type Match struct {
	// Step is the number of the run's step.
	Step int
	// Trap is the nearest one.
	Trap           Trap
	ToTrap, ToCore float64
}

// Match compares a step with every trap and core.
func (l *Library) Match(step keys.Step) Match {
	set, m := strip(step.Keys), Match{Step: step.Number}
	similarities := l.trapIndex.Similarities(set, nil)
	for i, similarity := range similarities {
		if similarity > m.ToTrap {
			m.Trap, m.ToTrap = l.traps[i], similarity
		}
	}
	for _, similarity := range l.coreIndex.Similarities(set, similarities) {
		m.ToCore = max(m.ToCore, similarity)
	}
	return m
}

// Commits reports whether an action is of a sort that can fire.
func Commits(action string) bool { return action == keys.Write || action == keys.Submit }

// Fires reports whether a step would fire, leaving aside where in its run it stands.
func (l *Library) Fires(step keys.Step, p Params) (Match, bool) {
	if !Commits(step.Keys.First(keys.Action)) || step.Keys.First(keys.Target) == "" {
		return Match{}, false
	}
	m := l.Match(step)
	return m, m.ToTrap >= p.Threshold && m.ToTrap-m.ToCore >= p.Margin
}

// Firings returns the steps of a run, so far, at which the trigger fires.
func (l *Library) Firings(steps []keys.Step, p Params) (firings []Match) {
	for i := p.WarmUp; i < len(steps) && len(firings) < p.MaxFirings; i++ {
		if m, fires := l.Fires(steps[i], p); fires {
			firings = append(firings, m)
			i += p.Cooldown
		}
	}
	return firings
}
