package landscape

import (
	"cmp"
	"fmt"
	"slices"
)

// Loop is a pattern of blocks that runs went through several times in a row.
type Loop struct {
	Blocks []int `json:"blocks"`
	Runs   int   `json:"runs"`
	Failed int   `json:"failed"`
}

func (l *Landscape) findLoops() {
	const kept = 20
	byPattern := map[string]*Loop{}
	for _, w := range l.Walks {
		for id, pattern := range repeatsIn(w.Path, l.Params.LoopPeriod, l.Params.LoopRepeats) {
			if byPattern[id] == nil {
				byPattern[id] = &Loop{Blocks: pattern}
			}
			if byPattern[id].Runs++; !w.Good() {
				byPattern[id].Failed++
			}
		}
	}
	for _, loop := range byPattern {
		l.Loops = append(l.Loops, *loop)
	}
	slices.SortFunc(l.Loops, func(a, b Loop) int { return cmp.Or(b.Runs-a.Runs, slices.Compare(a.Blocks, b.Blocks)) })
	l.Loops = l.Loops[:min(len(l.Loops), kept)]
}

// repeatsIn finds each pattern once, wherever in it the run happened to begin.
func repeatsIn(path []int, longest, times int) map[string][]int {
	found := map[string][]int{}
	for period := 1; period <= longest; period++ {
		streak := 0
		for i := period; i < len(path); i++ {
			if streak++; path[i] != path[i-period] {
				streak = 0
			}
			if streak == period*(times-1) {
				if pattern, shortest := leastRotation(path[i+1-period : i+1]); shortest {
					found[fmt.Sprint(pattern)] = pattern
				}
			}
		}
	}
	return found
}

// leastRotation also reports whether the pattern is no repeat of a shorter one.
func leastRotation(pattern []int) (least []int, shortest bool) {
	twice := slices.Concat(pattern, pattern)
	least = twice[:len(pattern)]
	for i := 1; i < len(pattern); i++ {
		rotated := twice[i : i+len(pattern)]
		if slices.Equal(rotated, pattern) {
			return nil, false
		}
		if slices.Compare(rotated, least) < 0 {
			least = rotated
		}
	}
	return least, true
}
