// Package flow links the steps of a run by the values that travel between them, and walks back along those links.
package flow

import (
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Graph knows where each value of a run first appears. It is not safe for concurrent use.
type Graph struct {
	Run *run.Run
	*text.Library

	passages []Passage
	// first indexes where each value first appears, and given where it is first supplied to a model.
	first, given map[uint64]spot
	earlier      []*Graph
	arguments    map[*run.Text][]Argument
	links        [][]*run.Step
}

// Passage is a text at the place where it enters the run.
type Passage struct {
	Step *run.Step
	Text *run.Text
	// Context is set when Step, a model call, was only shown the text. Role then says in whose name.
	Context bool
	Role    run.Role
	// Turn is the earlier turn that Step belongs to, or nil for this run.
	Turn *run.Run
}

// Supplied reports whether the text came from outside the models of the run.
func (p Passage) Supplied() bool { return p.Context || p.Step.Kind != run.ModelCall }

// Precedes reports whether the text was there before step wrote anything.
func (p Passage) Precedes(step *run.Step) bool {
	return p.Turn != nil || p.Step.Number < step.Number || (p.Step == step && p.Context)
}

// Origin is a place in a passage.
type Origin struct {
	Passage
	Start, End int
}

type spot struct{ passage, value int32 }

// New returns the graph of r. The index is built when it is first needed.
func New(r *run.Run, library *text.Library) *Graph {
	g := &Graph{Run: r, Library: library, arguments: map[*run.Text][]Argument{}}
	seen := map[*run.Text]bool{}
	add := func(p Passage) {
		if p.Text != nil && !seen[p.Text] {
			seen[p.Text] = true
			g.passages = append(g.passages, p)
		}
	}
	for _, step := range r.Steps {
		for _, m := range step.Context {
			for t := range m.Texts {
				add(Passage{Step: step, Text: t, Context: true, Role: m.Role})
			}
		}
		for t := range step.Texts {
			if !step.Relayed {
				add(Passage{Step: step, Text: t})
			}
		}
		for _, callee := range step.Callees {
			add(Passage{Step: step, Text: callee.Arguments})
		}
		if step.Kind != run.ModelCall && step.Caller == nil {
			add(Passage{Step: step, Text: step.Arguments})
		}
		if step.Definition != nil {
			add(Passage{Step: firstReader(step), Text: step.Definition.Description, Context: true, Role: run.RoleSystem})
			add(Passage{Step: firstReader(step), Text: step.Definition.Schema, Context: true, Role: run.RoleSystem})
		}
	}
	return g
}

func firstReader(tool *run.Step) *run.Step {
	if tool.Caller != nil {
		return tool.Caller
	}
	return tool
}

// Passages lists each distinct text of this run once, in the order of the steps.
func (g *Graph) Passages() []Passage { return g.passages }

func (g *Graph) index() {
	if g.first != nil {
		return
	}
	g.first, g.given = map[uint64]spot{}, map[uint64]spot{}
	for i, p := range g.passages {
		index := g.first
		if p.Supplied() {
			index = g.given
		}
		for j, v := range g.Doc(p.Text).Values {
			if _, known := index[v.Key]; !known {
				index[v.Key] = spot{int32(i), int32(j)}
			}
			if v.Kind == text.Date && v.Number != 0 {
				// A date is also listed under its year, and the year as a figure.
				for _, key := range [...]uint64{datedKey(v), text.FigureKey(v.Number)} {
					if _, known := index[key]; !known {
						index[key] = spot{int32(i), int32(j)}
					}
				}
			}
		}
	}
}

func datedKey(v text.Value) uint64 { return v.Key ^ text.FigureKey(v.Number) }

func (g *Graph) lookUp(index map[uint64]spot, v text.Value) (Origin, bool) {
	at, found := index[v.Key]
	if !found {
		return Origin{}, false
	}
	value := g.Doc(g.passages[at.passage].Text).Values[at.value]
	if v.Kind == text.Date && !v.Same(value) {
		if at, found = index[datedKey(v)]; !found {
			return Origin{}, false
		}
		value = g.Doc(g.passages[at.passage].Text).Values[at.value]
	}
	return Origin{g.passages[at.passage], int(value.Start), int(value.End)}, true
}

// turns yields the graphs of the earlier turns, newest first, and builds each only if it is reached.
func (g *Graph) turns(yield func(*Graph) bool) {
	for i := range g.Run.Earlier {
		if i == len(g.earlier) {
			turn := g.Run.Earlier[len(g.Run.Earlier)-1-i]
			graph := New(turn, g.Library)
			for j := range graph.passages {
				graph.passages[j].Turn = turn
			}
			g.earlier = append(g.earlier, graph)
		}
		if !yield(g.earlier[i]) {
			return
		}
	}
}
