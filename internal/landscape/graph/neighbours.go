// Package graph joins alike steps and finds the groups that hold together.
package graph

import (
	"slices"

	"github.com/culprit/culprit/internal/landscape/keys"
)

// Graph lists the neighbours of each node.
type Graph [][]int

// Mutual joins two nodes when each is among the k most alike to the other, and they are alike at all.
// Node i has the keys sets[setOf[i]]. Of equally alike nodes the lower wins.
func Mutual(sets []keys.Set, setOf []int, weights keys.Weights, k int) Graph {
	index := keys.NewIndex(sets, weights)
	// Nodes with the same keys share one search, which has room for the node itself.
	nearest := make([][]int, len(sets))
	var similarities []float64
	for s, set := range sets {
		similarities = index.Similarities(set, similarities)
		nearest[s] = top(similarities, setOf, k+1)
	}
	lists := make(Graph, len(setOf))
	for node, s := range setOf {
		others := slices.DeleteFunc(slices.Clone(nearest[s]), func(other int) bool { return other == node })
		lists[node] = others[:min(len(others), k)]
	}
	g := make(Graph, len(setOf))
	for node, list := range lists {
		for _, other := range list {
			if slices.Contains(lists[other], node) {
				g[node] = append(g[node], other)
			}
		}
	}
	return g
}

// top returns the n nodes of highest similarity, best first.
func top(similarities []float64, setOf []int, n int) []int {
	best, floor := make([]int, 0, n+1), 0.0
	for node, s := range setOf {
		similarity := similarities[s]
		if similarity <= floor {
			continue
		}
		at := len(best)
		for at > 0 && similarities[setOf[best[at-1]]] < similarity {
			at--
		}
		if best = slices.Insert(best, at, node); len(best) >= n {
			best = best[:n]
			floor = similarities[setOf[best[n-1]]]
		}
	}
	return best
}
