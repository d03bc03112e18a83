package study

import (
	"fmt"
	"slices"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
)

// Variant is how the landscapes come out when one thing is changed.
type Variant struct {
	Change string `json:"change"`
	// Overlap is the steps in a trap both ways over those in a trap either way.
	Overlap    Number `json:"overlap"`
	Landscapes int    `json:"landscapes"`
	TrapDemand Number `json:"trap_demand"`
}

func stability(landscapes []*landscape.Landscape, p landscape.Params) (variants []Variant) {
	try := func(change string, apply func(*landscape.Params)) {
		changed := p
		apply(&changed)
		var rebuilt []*landscape.Landscape
		for _, l := range landscapes {
			rebuilt = append(rebuilt, landscape.Build(l.Runs(), changed))
		}
		rebuilt = Built(rebuilt)
		variants = append(variants, Variant{change, overlap(trapSteps(landscapes), trapSteps(rebuilt)), len(rebuilt), Demand(rebuilt, 0).Trap.Value})
	}
	used := map[keys.Channel]bool{}
	for _, l := range landscapes {
		for key := range l.Weights {
			channel, _ := keys.Split(key)
			used[channel] = true
		}
	}
	for _, channel := range keys.Channels {
		if used[channel] {
			try("without "+string(channel), func(p *landscape.Params) { p.Without = append(slices.Clone(p.Without), channel) })
		}
	}
	for _, neighbours := range []int{max(2, p.Neighbours-2), p.Neighbours + 2, p.Neighbours + 4} {
		try(fmt.Sprint("neighbours=", neighbours), func(p *landscape.Params) { p.Neighbours = neighbours })
	}
	for _, change := range []float64{-0.15, 0.15} {
		weight, tail := min(1, max(0.01, p.SeedWeight+change)), min(1, max(0, p.Tail+change))
		try(fmt.Sprintf("seed_weight=%.2f", weight), func(p *landscape.Params) { p.SeedWeight = weight })
		try(fmt.Sprintf("tail=%.2f", tail), func(p *landscape.Params) { p.Tail = tail })
	}
	return variants
}

type stepID struct {
	run  string
	step int
}

func trapSteps(landscapes []*landscape.Landscape) map[stepID]bool {
	steps := map[stepID]bool{}
	for _, l := range landscapes {
		for _, b := range l.On(landscape.Trap) {
			for _, place := range b.Members {
				steps[stepID{l.Walks[place.Walk].ID, place.Step}] = true
			}
		}
	}
	return steps
}

func overlap(a, b map[stepID]bool) Number {
	both := 0
	for step := range a {
		if b[step] {
			both++
		}
	}
	return Number(both) / Number(len(a)+len(b)-both)
}

// Sharing compares the graph of all cohorts with those that each would get alone, where it has enough runs for one.
type Sharing struct {
	// Built of the Tried pairs of a task and a cohort had enough.
	Tried int `json:"tried"`
	Built int `json:"built"`
	// The coverages are the shares of those runs' steps that lie in a block.
	SharedCoverage Number `json:"shared_coverage"`
	OwnCoverage    Number `json:"own_coverage"`
	Overlap        Number `json:"overlap"`
}

func sharing(landscapes []*landscape.Landscape) Sharing {
	var s Sharing
	var alone []*landscape.Landscape
	var steps Number
	compared := map[string]bool{}
	for i, l := range landscapes {
		for _, cohort := range cohortsOf(landscapes[i : i+1]) {
			s.Tried++
			own := landscape.Build(slices.DeleteFunc(l.Runs(), func(r landscape.Run) bool { return r.Cohort != cohort }), l.Params)
			if own.Missing != "" {
				continue
			}
			alone = append(alone, own)
			for _, w := range own.Walks {
				compared[w.ID], steps, s.OwnCoverage = true, steps+Number(len(w.Steps)), s.OwnCoverage+Number(len(w.Path))
			}
		}
		for _, w := range l.Walks {
			if compared[w.ID] {
				s.SharedCoverage += Number(len(w.Path))
			}
		}
	}
	shared := trapSteps(landscapes)
	for step := range shared {
		if !compared[step.run] {
			delete(shared, step)
		}
	}
	return Sharing{s.Tried, len(alone), s.SharedCoverage / steps, s.OwnCoverage / steps, overlap(shared, trapSteps(alone))}
}
