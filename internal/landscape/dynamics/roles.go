// Package dynamics treats the runs of a landscape as a Markov chain.
package dynamics

import (
	"github.com/culprit/culprit/internal/landscape"
)

// Role is the part that a block plays in its task.
type Role string

// The roles, in the order in which they are tried.
const (
	CommonSetup    Role = "common_setup"
	SuccessOutcome Role = "success_outcome"
	WeakBasin      Role = "weak_basin"
	DecisionPoint  Role = "decision_point"
	Intermediate   Role = "intermediate"
)

// Roles gives each block its role.
func Roles(l *landscape.Landscape) []Role {
	if l.Missing != "" {
		return nil
	}
	var positions []float64
	for _, w := range l.Walks {
		for i := range w.Steps {
			positions = append(positions, float64(i))
		}
	}
	middle, p := landscape.Quantile(positions, 0.5), l.Params
	roles, claimed := make([]Role, len(l.Blocks)), map[bool]bool{}
	// The largest blocks come first, and so get the first claim on success_outcome.
	for i, b := range l.Blocks {
		positions = positions[:0]
		good := 0.0
		for _, place := range b.Members {
			if positions = append(positions, float64(place.Step)); l.Walks[place.Walk].Good() {
				good++
			}
		}
		large, late, mostlyGood := b.Size >= p.LargeBlock, landscape.Quantile(positions, 0.5) > middle, 2*b.Failed <= len(b.Visitors)
		switch {
		case large && !late && float64(len(b.Visitors)) > p.SetupShare*float64(len(l.Walks)):
			roles[i] = CommonSetup
		case large && late && len(b.Visitors) >= p.MinVisitors && good/float64(len(b.Members)) >= p.OutcomeShare && !claimed[mostlyGood]:
			roles[i], claimed[mostlyGood] = SuccessOutcome, true
		case large && late:
			roles[i] = WeakBasin
		case !large && b.HasCut:
			roles[i] = DecisionPoint
		default:
			roles[i] = Intermediate
		}
	}
	return roles
}
