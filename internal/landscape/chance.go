package landscape

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// Luck is the chance that so many of a group of the runs would fail, or more, if failures fell at random. With good set,
// it is that of so few. This is Fisher's exact test.
func (l *Landscape) Luck(runs, failed int, good bool) (chance float64) {
	all, marked := len(l.Walks), l.Failed()
	if good {
		marked, failed = all-marked, runs-failed
	}
	ways := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	for k := failed; k <= min(runs, marked); k++ {
		chance += math.Exp(ways(marked, k) + ways(all-marked, runs-k) - ways(all, runs))
	}
	return min(1, chance)
}

// Candidates counts the different groups of runs that could have made a trap or a core. The more there are, the likelier
// it is that one looks bad by luck.
func (l *Landscape) Candidates() int {
	groups := map[string]bool{}
	for _, b := range l.Blocks {
		if min(len(b.Visitors), len(l.Walks)-len(b.Visitors)) >= l.Params.MinVisitors {
			groups[fmt.Sprint(b.Visitors)] = true
		}
	}
	return max(1, len(groups))
}
