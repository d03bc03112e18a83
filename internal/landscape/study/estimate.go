// Package study compares landscapes: which cohorts meet which events, which events go with success, and how far
// those answers can be trusted.
package study

import (
	"math/rand/v2"

	"github.com/culprit/culprit/internal/landscape"
)

// Number is a figure that may be undefined.
type Number = landscape.Number

// PerEvent holds one value for each event.
type PerEvent[T any] struct {
	Access T `json:"access"`
	Trap   T `json:"trap"`
	Repair T `json:"repair"`
}

// List is the values in the order of EventNames.
func (p PerEvent[T]) List() []T { return []T{p.Access, p.Trap, p.Repair} }

// EventNames are the names of the events.
var EventNames = []string{"access", "trap", "repair"}

// measure reads one figure off a run.
type measure func(*landscape.Walk) float64

func indicator(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}

func heldOut(w *landscape.Walk) landscape.Events  { return w.Events }
func inSample(w *landscape.Walk) landscape.Events { return w.InSample }
func outcome(w *landscape.Walk) float64           { return w.Outcome }

func perEvent[T any](events func(*landscape.Walk) landscape.Events, of func(measure) T) PerEvent[T] {
	return PerEvent[T]{
		Access: of(func(w *landscape.Walk) float64 { return indicator(events(w).Access) }),
		Trap:   of(func(w *landscape.Walk) float64 { return indicator(events(w).Trap) }),
		Repair: of(func(w *landscape.Walk) float64 { return indicator(events(w).Repair) }),
	}
}

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Value Number `json:"value"`
	Low   Number `json:"low"`
	High  Number `json:"high"`
}

// Clear reports whether the interval leaves out zero.
func (e Estimate) Clear() bool { return e.Low > 0 || e.High < 0 }

// bootstrap takes the interval from samples of the units. Its seed is fixed, so equal input gives equal output.
func bootstrap[T any](units []T, resamples int, statistic func([]T) float64) Estimate {
	e := Estimate{Number(statistic(units)), landscape.Undefined(), landscape.Undefined()}
	random, sample := rand.New(rand.NewPCG(1, 0)), make([]T, len(units))
	var values []float64
	for range resamples {
		for i := range sample {
			sample[i] = units[random.IntN(len(units))]
		}
		if value := statistic(sample); Number(value).Defined() {
			values = append(values, value)
		}
	}
	if len(values) > 0 {
		e.Low, e.High = Number(landscape.Quantile(values, 0.025)), Number(landscape.Quantile(values, 0.975))
	}
	return e
}
