package landscape

import (
	"cmp"
	"slices"

	"github.com/culprit/culprit/internal/landscape/keys"
)

// admit keeps the newest whole runs that fit, each once.
func (l *Landscape) admit(runs []Run) {
	walks := make([]*Walk, len(runs))
	for i, r := range runs {
		walks[i] = &Walk{Run: r}
	}
	slices.SortFunc(walks, func(a, b *Walk) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID)) })
	seen := map[string]bool{}
	walks = slices.DeleteFunc(walks, func(w *Walk) bool {
		again := seen[w.ID]
		seen[w.ID] = true
		return again
	})
	distinct := len(walks)
	walks = walks[:min(len(walks), l.Params.MaxRuns)]
	l.chooseKeys(walks)

	copies, nodes := map[string]int{}, 0
	for _, w := range walks {
		// One runaway run must not push out all the others.
		if l.countNodes(w, map[string]int{}) > l.Params.MaxNodes/2 {
			continue
		}
		if nodes += l.countNodes(w, copies); nodes > l.Params.MaxNodes {
			break
		}
		l.Walks = append(l.Walks, w)
	}
	if l.Dropped = distinct - len(l.Walks); len(l.Walks) < len(walks) {
		l.chooseKeys(l.Walks)
	}
	slices.SortFunc(l.Walks, func(a, b *Walk) int { return cmp.Compare(a.ID, b.ID) })
}

// countNodes returns how many nodes a run adds to a graph that holds the given copies of each step.
func (l *Landscape) countNodes(w *Walk, copies map[string]int) (nodes int) {
	for _, set := range w.Sets {
		id := set.ID()
		if copies[id]++; copies[id] <= l.Params.Neighbours+1 {
			nodes++
		}
	}
	return nodes
}

// chooseKeys leaves out the unwanted channels, and the identifiers that only one run has: these would get the top
// weight and set their steps apart from all others.
func (l *Landscape) chooseKeys(walks []*Walk) {
	holder, shared := map[string]*Walk{}, map[string]bool{}
	for _, w := range walks {
		for _, step := range w.Steps {
			for _, key := range step.Keys {
				if first := holder[key]; first == nil {
					holder[key] = w
				} else if first != w {
					shared[key] = true
				}
			}
		}
	}
	drop := func(key string) bool {
		channel, _ := keys.Split(key)
		return slices.Contains(l.Params.Without, channel) || ((channel == keys.Target || channel == keys.Source) && !shared[key])
	}
	for _, w := range walks {
		w.Sets = make([]keys.Set, len(w.Steps))
		for i, step := range w.Steps {
			w.Sets[i] = step.Keys.Without(drop)
		}
	}
}
