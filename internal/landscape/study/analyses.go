package study

import (
	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/dynamics"
)

// Analyses say how far the landscapes can be trusted.
type Analyses struct {
	// GroupedBy is "set" or "task": the second factor of Variance.
	GroupedBy  string              `json:"grouped_by"`
	Variance   PerEvent[Variance]  `json:"variance"`
	Agreement  PerEvent[Agreement] `json:"agreement"`
	Fit        Fit                 `json:"fit"`
	Redirects  Redirects           `json:"redirects"`
	Separation Separation          `json:"separation"`
	Sharing    Sharing             `json:"sharing"`
	Stability  []Variant           `json:"stability"`
}

// Redirects are the means of dynamics.Redirect over the traps that have a control.
type Redirects struct {
	Traps       int    `json:"traps"`
	Gain        Number `json:"gain"`
	ControlGain Number `json:"control_gain"`
}

// Analyse rebuilds each landscape about fifteen times. It needs at least one.
func Analyse(landscapes []*landscape.Landscape) *Analyses {
	sets := Sets(landscapes)
	a, groups := &Analyses{GroupedBy: "set"}, sets
	if len(sets) == 1 {
		a.GroupedBy, groups = "task", nil
		for i, l := range landscapes {
			groups = append(groups, Set{l.Task.Name, landscapes[i : i+1]})
		}
	}
	a.Variance = perEvent(func(m measure) Variance { return variance(groups, m) })

	supplies := make([][]Supply, len(sets))
	for i, set := range sets {
		supplies[i] = Supplies(set.Landscapes, 0)
	}
	a.Agreement = PerEvent[Agreement]{
		Access: agreement(supplies, func(s Supply) Estimate { return s.Access }),
		Trap:   agreement(supplies, func(s Supply) Estimate { return s.Trap }),
		Repair: agreement(supplies, func(s Supply) Estimate { return s.Repair }),
	}
	a.Fit, a.Redirects, a.Separation = fit(sets, supplies), redirects(landscapes), separation(landscapes)
	a.Sharing, a.Stability = sharing(landscapes), stability(landscapes, landscapes[0].Params)
	return a
}

func redirects(landscapes []*landscape.Landscape) Redirects {
	var sum Redirects
	for _, l := range landscapes {
		for _, r := range dynamics.Redirect(l) {
			if r.Gain.Defined() && r.ControlGain.Defined() {
				sum = Redirects{sum.Traps + 1, sum.Gain + r.Gain, sum.ControlGain + r.ControlGain}
			}
		}
	}
	return Redirects{sum.Traps, sum.Gain / Number(sum.Traps), sum.ControlGain / Number(sum.Traps)}
}
