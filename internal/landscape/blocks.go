package landscape

import (
	"cmp"
	"slices"

	"github.com/culprit/culprit/internal/landscape/graph"
	"github.com/culprit/culprit/internal/landscape/keys"
)

const smallestBlock = 3

// findBlocks builds the graph of steps. Twins, which have the same keys, are in every block that any of them is in.
func (l *Landscape) findBlocks() {
	var all, distinct []keys.Set
	var twins [][]Place
	var setOf []int
	known := map[string]int{}
	for w, walk := range l.Walks {
		for i, set := range walk.Sets {
			id := set.ID()
			s, seen := known[id]
			if !seen {
				s, known[id] = len(distinct), len(distinct)
				distinct, twins = append(distinct, set), append(twins, nil)
			}
			// Later copies lose every tie, so no node would list them.
			if twins[s] = append(twins[s], Place{w, i}); len(twins[s]) <= l.Params.Neighbours+1 {
				setOf = append(setOf, s)
			}
			all = append(all, set)
		}
	}
	l.Weights = keys.Weigh(all)
	components, cut := graph.Mutual(distinct, setOf, l.Weights, l.Params.Neighbours).Biconnected()
	components = slices.DeleteFunc(components, func(nodes []int) bool { return len(nodes) < smallestBlock })

	l.Adjacent = make(graph.Graph, len(components))
	blocksOf := make([][]int, len(setOf))
	for id, nodes := range components {
		b := &Block{ID: id, Size: len(nodes)}
		var sets []int
		for _, node := range nodes {
			for _, other := range blocksOf[node] {
				l.join(id, other)
			}
			b.HasCut, sets, blocksOf[node] = b.HasCut || cut[node], append(sets, setOf[node]), append(blocksOf[node], id)
		}
		slices.Sort(sets)
		for _, s := range slices.Compact(sets) {
			b.Members = append(b.Members, twins[s]...)
		}
		l.countVisitors(b)
		l.Blocks = append(l.Blocks, b)
	}
}

func (l *Landscape) countVisitors(b *Block) {
	slices.SortFunc(b.Members, func(a, b Place) int { return cmp.Or(a.Walk-b.Walk, a.Step-b.Step) })
	for i, place := range b.Members {
		if i == 0 || place.Walk != b.Members[i-1].Walk {
			if b.Visitors = append(b.Visitors, place.Walk); !l.Walks[place.Walk].Good() {
				b.Failed++
			}
		}
	}
}

func (l *Landscape) join(a, b int) {
	l.Adjacent[a], l.Adjacent[b] = append(l.Adjacent[a], b), append(l.Adjacent[b], a)
}

// tracePaths gives each step its primary block, and joins the blocks that follow each other.
func (l *Landscape) tracePaths() {
	earliest := make([]int, len(l.Blocks))
	for _, b := range l.Blocks {
		earliest[b.ID] = slices.MinFunc(b.Members, func(a, b Place) int { return a.Step - b.Step }).Step
	}
	for _, w := range l.Walks {
		w.Primary = slices.Repeat([]int{None}, len(w.Steps))
	}
	for _, b := range slices.SortedFunc(slices.Values(l.Blocks), func(a, b *Block) int {
		return cmp.Or(b.Size-a.Size, len(b.Visitors)-len(a.Visitors), earliest[a.ID]-earliest[b.ID], a.ID-b.ID)
	}) {
		for _, place := range b.Members {
			if primary := &l.Walks[place.Walk].Primary[place.Step]; *primary == None {
				*primary = b.ID
			}
		}
	}
	for _, w := range l.Walks {
		w.Path = slices.DeleteFunc(slices.Clone(w.Primary), func(b int) bool { return b == None })
		w.Compact = slices.Compact(slices.Clone(w.Path))
		for i := 1; i < len(w.Compact); i++ {
			l.join(w.Compact[i-1], w.Compact[i])
		}
	}
	for id, others := range l.Adjacent {
		slices.Sort(others)
		l.Adjacent[id] = slices.Compact(others)
	}
}
