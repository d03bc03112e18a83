package pages

import (
	"cmp"
	"maps"
	"slices"

	"github.com/culprit/culprit/internal/memory/insights"
	"github.com/culprit/culprit/internal/memory/recommend"
)

// graph has three columns: agents, the problems that they had, and the fixes tried on those.
type graph struct {
	Height                  int
	Agents, Problems, Fixes []*node
	// Had joins agents to problems, and Tried problems to fixes.
	Had, Tried []edge
}

type node struct {
	// ID is that of an agent or a problem. For a fix it is a problem on which it was tried.
	ID, Name string
	Y        int
}

type edge struct {
	From, To  *node
	Incidents int
	recommend.Counts
}

// Width grows with the evidence.
func (e edge) Width() float64 { return 1 + min(5, float64(e.Incidents+e.Tried())/3) }

func newGraph(study *insights.Study) (g graph) {
	const agentsEach, fixesEach, row = 4, 3, 36
	agents, fixes := map[string]*node{}, map[*insights.Fix]*node{}
	for _, p := range study.Graph {
		middle := &node{ID: p.ID, Name: study.Summaries[p.ID]}
		g.Problems = append(g.Problems, middle)
		had := slices.SortedFunc(maps.Keys(p.Agents), func(a, b string) int { return cmp.Or(p.Agents[b]-p.Agents[a], cmp.Compare(a, b)) })
		for _, id := range had[:min(len(had), agentsEach)] {
			if agents[id] == nil {
				agents[id] = &node{ID: id}
				g.Agents = append(g.Agents, agents[id])
			}
			g.Had = append(g.Had, edge{From: agents[id], To: middle, Incidents: p.Agents[id]})
		}
		tried := slices.SortedFunc(maps.Keys(p.Fixes), func(a, b *insights.Fix) int {
			return cmp.Or(p.Fixes[b].Successes-p.Fixes[a].Successes, p.Fixes[b].Tried()-p.Fixes[a].Tried(), cmp.Compare(a.Name, b.Name))
		})
		for _, fix := range tried[:min(len(tried), fixesEach)] {
			if fixes[fix] == nil {
				fixes[fix] = &node{ID: p.ID, Name: fix.Name}
				g.Fixes = append(g.Fixes, fixes[fix])
			}
			g.Tried = append(g.Tried, edge{From: middle, To: fixes[fix], Counts: p.Fixes[fix]})
		}
	}
	g.Height = row * max(len(g.Agents), len(g.Problems), len(g.Fixes))
	for _, nodes := range [][]*node{g.Agents, g.Problems, g.Fixes} {
		for i, n := range nodes {
			n.Y = g.Height * (2*i + 1) / (2 * len(nodes))
		}
	}
	return g
}
