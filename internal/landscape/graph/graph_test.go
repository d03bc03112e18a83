package graph

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/landscape/keys"
)

func joined(nodes int, edges ...[2]int) Graph {
	g := make(Graph, nodes)
	for _, e := range edges {
		g[e[0]], g[e[1]] = append(g[e[0]], e[1]), append(g[e[1]], e[0])
	}
	return g
}

func TestBiconnected(t *testing.T) {
	// A triangle and a square that share node 2, a bridge to 6, and 7 alone.
	components, cut := joined(8, [2]int{0, 1}, [2]int{1, 2}, [2]int{2, 0}, [2]int{2, 3}, [2]int{3, 4}, [2]int{4, 5}, [2]int{5, 2}, [2]int{5, 6}).Biconnected()
	assert.Equal(t, [][]int{{2, 3, 4, 5}, {0, 1, 2}, {5, 6}}, components)
	assert.Equal(t, []bool{2: true, 5: true, 7: false}, cut)
}

func TestCutNodesAreThoseWhoseRemovalSplitsTheGraph(t *testing.T) {
	const nodes = 12
	parts := func(g Graph, without int) (n int) {
		seen := map[int]bool{without: true}
		var visit func(int)
		visit = func(node int) {
			if !seen[node] {
				seen[node] = true
				for _, other := range g[node] {
					visit(other)
				}
			}
		}
		for node := range g {
			if !seen[node] {
				n++
				visit(node)
			}
		}
		return n
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		var edges [][2]int
		for range 14 {
			a := random.IntN(nodes)
			edges = append(edges, [2]int{a, (a + 1 + random.IntN(nodes-1)) % nodes})
		}
		g := joined(nodes, edges...)
		_, cut := g.Biconnected()
		for node := range g {
			assert.Equal(t, parts(g, node) > parts(g, -1), cut[node], "node %d of %v", node, edges)
		}
	}
}

func TestMutualBreaksTiesByIndexAndSkipsStrangers(t *testing.T) {
	sets := []keys.Set{{"a"}, {"b"}}
	setOf := append(slices.Repeat([]int{0}, 4), 1)
	assert.Equal(t, Graph{{1, 2}, {0, 2}, {0, 1}, nil, nil}, Mutual(sets, setOf, keys.Weigh(sets), 2))
}
