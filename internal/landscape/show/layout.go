package show

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/landscape"
)

// The map's measures, in pixels.
const (
	mapWidth, nodeWidth, nodeHeight, rowHeight, endWidth = 1100.0, 128.0, 36.0, 58.0, 62.0
	mostColumns, mostNodes                               = 6, 48
)

// Map is a landscape laid out: time runs from left to right, and in each column the better blocks are higher.
type Map struct {
	Width, Height float64
	Nodes, Ends   []*Node
	Moves         []Move
	// Hidden counts the blocks that there was no room for.
	Hidden int
}

// Node is a block, or the start or an end.
type Node struct {
	*Block
	X, Y, Width  float64
	Label, Class string
	// Tint is how strongly the field colours it.
	Tint float64
	// Marked is set on a headline block.
	Marked bool
}

// Move is all the good runs, or all the failed ones, that went from one node to another.
type Move struct {
	Curve, Class string
	Runs         int
	Width        float64
}

// Map lays out the headline traps and cores, and the most visited of the other blocks.
func (t *Task) Map() Map {
	blocks := slices.Clone(t.built.Blocks)
	marked := map[int]bool{}
	for _, b := range slices.Concat(t.Headline(landscape.Trap), t.Headline(landscape.Core)) {
		marked[b.ID] = true
	}
	rank := func(b *landscape.Block) int {
		if marked[b.ID] {
			return t.Runs + 1
		}
		return len(b.Visitors)
	}
	slices.SortStableFunc(blocks, func(a, b *landscape.Block) int { return rank(b) - rank(a) })
	blocks = blocks[:min(len(blocks), mostNodes)]
	positions := map[int]float64{}
	for _, b := range blocks {
		for _, place := range b.Members {
			positions[b.ID] += float64(place.Step) / float64(max(1, len(t.built.Walks[place.Walk].Steps)-1)) / float64(len(b.Members))
		}
	}
	slices.SortStableFunc(blocks, func(a, b *landscape.Block) int { return cmp.Compare(positions[a.ID], positions[b.ID]) })

	columns := min(mostColumns, (len(blocks)+1)/2)
	m := Map{Width: mapWidth, Height: rowHeight * float64(max(3, (len(blocks)+columns-1)/columns)), Hidden: len(t.Blocks) - len(blocks)}
	pitch := (mapWidth - 2*endWidth - 20) / float64(columns)
	for c := range columns {
		column := blocks[c*len(blocks)/columns : (c+1)*len(blocks)/columns]
		slices.SortStableFunc(column, func(a, b *landscape.Block) int { return cmp.Compare(b.Field, a.Field) })
		for row, b := range column {
			n := t.node(b, endWidth+10+pitch*(float64(c)+0.5), m.Height*(float64(row)+0.5)/float64(len(column)))
			n.Marked, m.Nodes = marked[b.ID], append(m.Nodes, n)
		}
	}
	m.Ends = []*Node{
		{X: 1, Y: (m.Height - nodeHeight) / 2, Width: endWidth - 14, Label: "start"},
		{X: mapWidth - endWidth - 1, Y: m.Height/4 - nodeHeight/2, Width: endWidth, Label: "success", Class: "ok"},
		{X: mapWidth - endWidth - 1, Y: 3*m.Height/4 - nodeHeight/2, Width: endWidth, Label: "failure", Class: "failed"},
	}
	m.Moves = t.moves(slices.Concat(m.Ends, m.Nodes))
	return m
}

func (t *Task) node(b *landscape.Block, x, y float64) *Node {
	const longestLabel = 22
	tools := t.built.Tools(b)
	n := &Node{Block: t.Blocks[b.ID], X: math.Round(x - nodeWidth/2), Y: math.Round(y - nodeHeight/2), Width: nodeWidth, Label: tools[0], Class: "ok"}
	if len(tools) > 1 {
		n.Label += " +"
	}
	if b.Field < 0 {
		n.Class = "failed"
	}
	n.Label, n.Tint = display.Cap(n.Label, longestLabel), math.Round(40*math.Abs(b.Field))/100
	return n
}

// moves takes the nodes with the start, success and failure first.
func (t *Task) moves(nodes []*Node) (moves []Move) {
	const start, success, failure = 0, 1, 2
	at := map[int]int{}
	for i, n := range nodes[failure+1:] {
		at[n.ID] = failure + 1 + i
	}
	counts := map[[3]int]int{}
	for _, w := range t.built.Walks {
		path, end := []int{start}, failure
		if w.Good() {
			end = success
		}
		for _, b := range w.Compact {
			if i, shown := at[b]; shown {
				path = append(path, i)
			}
		}
		path = slices.Compact(append(path, end))
		seen := map[[3]int]bool{}
		for i := 1; i < len(path); i++ {
			if move := [3]int{path[i-1], path[i], end}; !seen[move] {
				seen[move] = true
				counts[move]++
			}
		}
	}
	for _, move := range slices.SortedFunc(maps.Keys(counts), func(a, b [3]int) int { return slices.Compare(a[:], b[:]) }) {
		// Good and failed runs travel side by side.
		class, offset := "ok", nodeHeight/2-5
		if move[2] == failure {
			class, offset = "failed", nodeHeight/2+5
		}
		width := 0.6 + 9*float64(counts[move])/float64(max(t.Runs, 12))
		moves = append(moves, Move{curve(nodes[move[0]], nodes[move[1]], offset), class, counts[move], math.Round(10*width) / 10})
	}
	return moves
}

func curve(from, to *Node, offset float64) string {
	x1, x2, y1, y2 := from.X+from.Width, to.X, from.Y+offset, to.Y+offset
	bend1, bend2 := (x1+x2)/2, (x1+x2)/2
	switch {
	case from.X == to.X:
		x2, bend1, bend2 = x1, x1+22, x1+22
	case from.X > to.X:
		x1, x2 = from.X, to.X+to.Width
		bend1, bend2 = (x1+x2)/2, (x1+x2)/2
	}
	return fmt.Sprintf("M%.0f %.0fC%.0f %.0f %.0f %.0f %.0f %.0f", x1, y1, bend1, y1, bend2, y2, x2, y2)
}
