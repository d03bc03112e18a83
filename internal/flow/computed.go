package flow

import (
	"math"
	"slices"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// With many figures to choose from, some sum matches any number, so only the latest are tried.
const (
	maxOperands = 48
	maxFactor   = 12
	maxParts    = 4
)

// Computed reports whether the figure v follows from figures supplied shortly before step: by rounding, as the sum,
// difference, product or share of two, as a small multiple or equal part of one, or as the total of several that stand together.
func (g *Graph) Computed(v text.Value, step *run.Step) bool {
	if v.Kind != text.Figure {
		return false
	}
	operands := g.figuresBefore(step)
	return Follows(v, operands, operands) || slices.ContainsFunc(operands, func(whole float64) bool {
		parts := math.Round(whole / v.Number)
		return parts >= 2 && parts <= maxParts && math.Abs(whole/parts-v.Number) < 0.01
	})
}

// Follows reports whether the figure v can be worked out from amounts, which are in v's own unit, and factors,
// which are in any.
func Follows(v text.Value, amounts, factors []float64) bool {
	tolerance := 0.5*math.Pow10(-int(v.Decimals)) + 1e-9
	is := func(n float64) bool { return math.Abs(n-v.Number) <= tolerance }
	for i, a := range amounts {
		if times := math.Round(v.Number / a); times >= 1 && times <= maxFactor && is(a*times) {
			return true
		}
		total := a
		for _, b := range amounts[i+1:] {
			if total += b; is(total) || is(a+b) || is(math.Abs(a-b)) {
				return true
			}
		}
		for _, b := range factors {
			if b != a && (is(a*b) || is(a*b/100) || is(a/b)) {
				return true
			}
		}
	}
	return false
}

func (g *Graph) figuresBefore(step *run.Step) (figures []float64) {
	const maxValuesRead = 8 * maxOperands
	read := 0
	for _, p := range slices.Backward(g.passages) {
		if !p.Precedes(step) || !p.Supplied() {
			continue
		}
		for _, v := range g.Doc(p.Text).Values {
			if read++; read > maxValuesRead || len(figures) == maxOperands {
				return figures
			}
			if v.Kind == text.Figure && v.Number != 0 {
				figures = append(figures, v.Number)
			}
		}
	}
	return figures
}
