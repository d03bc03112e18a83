package graph

import (
	"cmp"
	"slices"
)

// Biconnected returns the components that no single node's removal would split, bridges included, and marks the nodes
// that lie in more than one. Each is sorted; the largest come first, and then those with the lower nodes.
func (g Graph) Biconnected() (components [][]int, cut []bool) {
	type frame struct{ node, next int }
	// Tarjan's search, with a stack of its own since a chain of steps can be long.
	order, low, clock := make([]int, len(g)), make([]int, len(g)), 0
	var path []frame
	var open []int
	enter := func(node int) {
		clock++
		order[node], low[node] = clock, clock
		path, open = append(path, frame{node: node}), append(open, node)
	}
	for root := range g {
		if order[root] == 0 {
			enter(root)
		}
		for len(path) > 0 {
			at := &path[len(path)-1]
			node := at.node
			if at.next < len(g[node]) {
				other := g[node][at.next]
				if at.next++; order[other] == 0 {
					enter(other)
				} else {
					low[node] = min(low[node], order[other])
				}
				continue
			}
			if path = path[:len(path)-1]; len(path) == 0 {
				open = open[:0]
				break
			}
			parent := path[len(path)-1].node
			if low[parent] = min(low[parent], low[node]); low[node] >= order[parent] {
				first := len(open) - 1
				for open[first] != node {
					first--
				}
				component := append([]int{parent}, open[first:]...)
				slices.Sort(component)
				components, open = append(components, component), open[:first]
			}
		}
	}
	slices.SortFunc(components, func(a, b []int) int { return cmp.Or(len(b)-len(a), slices.Compare(a, b)) })
	seen, cut := make([]bool, len(g)), make([]bool, len(g))
	for _, component := range components {
		for _, node := range component {
			cut[node], seen[node] = seen[node], true
		}
	}
	return components, cut
}
