package landscape

import (
	"math"
	"slices"
)

// Side says whether a block goes with success or with failure.
type Side string

// The sides.
const (
	Neither Side = ""
	Core    Side = "core"
	Trap    Side = "trap"
)

// Events are what happened on a run's path.
type Events struct {
	// Access is reaching a core, Trap entering a trap, and Repair reaching a core after a trap.
	Access bool `json:"access"`
	Trap   bool `json:"trap"`
	Repair bool `json:"repair"`
}

func (l *Landscape) spreadField() {
	seeds := l.seeds(func(int) bool { return false })
	field := l.diffuse(seeds)
	sides := l.sides(seeds, field)
	for i, b := range l.Blocks {
		b.Seed, b.Field, b.Side = seeds[i], field[i], sides[i]
	}
	for i, w := range l.Walks {
		heldOut := l.SidesWithout(func(walk int) bool { return walk == i })
		w.InSample, w.Events = eventsOn(w.Compact, sides), eventsOn(w.Compact, heldOut)
		for step, b := range w.Primary {
			if b != None && heldOut[b] == Trap {
				w.Trapped = append(w.Trapped, step)
			}
		}
	}
}

// SidesWithout marks the same blocks with no regard to how some of the runs ended.
func (l *Landscape) SidesWithout(out func(walk int) bool) []Side {
	seeds := l.seeds(out)
	return l.sides(seeds, l.diffuse(seeds))
}

// seeds says how much better than the rest each block's visitors did. It is 0 where either group is too small.
func (l *Landscape) seeds(out func(walk int) bool) []float64 {
	runs, total := 0, 0.0
	for i, w := range l.Walks {
		if !out(i) {
			runs, total = runs+1, total+w.Outcome
		}
	}
	seeds := make([]float64, len(l.Blocks))
	for i, b := range l.Blocks {
		visitors, sum := 0, 0.0
		for _, walk := range b.Visitors {
			if !out(walk) {
				visitors, sum = visitors+1, sum+l.Walks[walk].Outcome
			}
		}
		if min(visitors, runs-visitors) < l.Params.MinVisitors {
			continue
		}
		if lead := sum/float64(visitors) - total/float64(runs); math.Abs(lead) > negligible {
			seeds[i] = lead * math.Sqrt(float64(visitors)/float64(runs))
		}
	}
	return seeds
}

// negligible is the size of rounding errors.
const negligible = 1e-12

// diffuse mixes each seed with the mean of its block and that block's neighbours, and scales the result to ±1.
func (l *Landscape) diffuse(seeds []float64) []float64 {
	field, next := slices.Clone(seeds), make([]float64, len(seeds))
	for range l.Params.Iterations {
		for i, neighbours := range l.Adjacent {
			sum := field[i]
			for _, other := range neighbours {
				sum += field[other]
			}
			next[i] = l.Params.SeedWeight*seeds[i] + (1-l.Params.SeedWeight)*sum/float64(len(neighbours)+1)
		}
		field, next = next, field
	}
	if largest := max(slices.Max(field), -slices.Min(field)); largest > negligible {
		for i := range field {
			field[i] /= largest
		}
	}
	return field
}

func (l *Landscape) sides(seeds, field []float64) []Side {
	const takenWhole = 3
	sides := make([]Side, len(field))
	for side, sign := range map[Side]float64{Core: 1, Trap: -1} {
		var strengths []float64
		for _, value := range field {
			if sign*value > 0 {
				strengths = append(strengths, sign*value)
			}
		}
		least := 0.0
		if len(strengths) > takenWhole {
			least = Quantile(strengths, 1-l.Params.Tail) - negligible
		}
		for i, value := range field {
			// Without a seed of its own, a block that every run visits could become a trap through its neighbours.
			if sign*value > 0 && sign*value >= least && sign*seeds[i] > 0 {
				sides[i] = side
			}
		}
	}
	return sides
}

// Quantile sorts values, and interpolates between those on either side of rank q × (count − 1).
func Quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	whole, part := math.Modf(q * float64(len(values)-1))
	below := int(whole)
	return values[below] + part*(values[min(below+1, len(values)-1)]-values[below])
}

func eventsOn(path []int, sides []Side) (e Events) {
	for _, b := range path {
		e.Trap = e.Trap || sides[b] == Trap
		if sides[b] == Core {
			e.Access, e.Repair = true, e.Trap
		}
	}
	return e
}
