package landscape

import (
	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/landscape/trigger"
)

// Library gathers the steps of the traps and cores of all the landscapes, for the trigger.
func Library(landscapes []*Landscape) *trigger.Library {
	return library(landscapes, func(int) bool { return false }, func(l *Landscape, b *Block) string {
		if l.Pooled {
			return l.Finding(b, nil) + " (weaker evidence: these runs have no task key)"
		}
		return l.Finding(b, nil)
	})
}

// LibraryWithout is Library with neither the steps nor the outcomes of some walks of each landscape, and no findings.
func LibraryWithout(landscapes []*Landscape, out func(walk int) bool) *trigger.Library {
	return library(landscapes, out, func(*Landscape, *Block) string { return "" })
}

func library(landscapes []*Landscape, out func(walk int) bool, describe func(*Landscape, *Block) string) *trigger.Library {
	var traps []trigger.Trap
	var cores, all []keys.Set
	for _, l := range landscapes {
		for i, w := range l.Walks {
			if !out(i) {
				all = append(all, w.Sets...)
			}
		}
		if l.Missing != "" {
			continue
		}
		sides, trapped := l.SidesWithout(out), map[Place]bool{}
		for _, b := range l.Blocks {
			if sides[b.ID] != Trap {
				continue
			}
			finding := describe(l, b)
			for _, place := range b.Members {
				if trapped[place] = true; !out(place.Walk) {
					traps = append(traps, trigger.Trap{Keys: l.Walks[place.Walk].Sets[place.Step], Finding: finding})
				}
			}
		}
		for _, b := range l.Blocks {
			for _, place := range b.Members {
				if sides[b.ID] == Core && !trapped[place] && !out(place.Walk) {
					cores = append(cores, l.Walks[place.Walk].Sets[place.Step])
				}
			}
		}
	}
	return trigger.NewLibrary(traps, cores, all)
}
