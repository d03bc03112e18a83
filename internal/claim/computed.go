package claim

import (
	"math"
	"strings"

	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// computed reports whether q follows from the answer's other figures or, if widely is set, from the sources'.
func (c *checker) computed(q *quantity, s *statement, widely bool) bool {
	var amounts, factors []float64
	// A percentage of figures as round as "$1.4M" is off by as much as they are.
	roundness := 0.0
	add := func(other *quantity, nearby bool) {
		if other.Number == 0 || other.Key == q.Key {
			return
		}
		if from, to := other.measure, q.measure; from != to && from.dimension == to.dimension && from.offset == to.offset && len(amounts) < maxOperands {
			amounts = append(amounts, other.size()*from.factor/to.factor/q.scale)
		} else if (other.unit == q.unit || q.unit == percent || (nearby && q.unit != money && other.unit != money)) && len(amounts) < maxOperands {
			amounts = append(amounts, other.size()/q.scale)
		}
		if nearby && len(factors) < maxOperands {
			factors = append(factors, other.size())
			if other.scale > 1 && other.Decimals > 0 {
				roundness = max(roundness, other.tolerance(false)/other.size())
			}
		}
	}
	const reach = 600
	for _, v := range valuesIn(c.answer, int(q.Start)-reach, int(q.End)+reach) {
		within := int(v.Start) >= s.start && int(v.Start) < s.end
		// An earlier figure has had its own check, but two invented figures must not bear each other out.
		if v.Kind == text.Figure && (v.Start < q.Start || c.has(v.Key) || c.derived[v.Key]) {
			add(quantityOf(c.answer, v), within || q.unit == money || (c.derived[v.Key] && flow.Telling(v)))
		}
	}
	// A whole number is hit by chance far more often than one with cents, so it gets fewer operands.
	const forWholeNumbers = 8
	most := maxOperands
	if q.Number == math.Round(q.Number) {
		most = len(amounts) + forWholeNumbers
	}
	for _, other := range c.quantities() {
		if !widely || len(amounts) >= most {
			break
		}
		// The figures of a long document are mostly about other things.
		brief := len(other.source.Words) <= maxSegmentWords || !other.source.observed()
		if (other.field != 0 && q.unit != 0) || (brief && q.unit == money) {
			add(other, other.unit == percent)
		} else if other.source.Step.Kind == run.UserTurn && len(other.source.Words) <= maxSegmentWords && (flow.Telling(other.Value) || (q.measure.dimension != 0 && other.measure == q.measure)) {
			add(other, true)
		}
	}
	if q.unit != percent {
		return flow.Follows(q.Value, amounts, factors) || (q.unit == money && adjusts(q, amounts, factors)) || (widely && c.isTotal(q, s))
	}
	for _, a := range factors {
		if math.Abs(100-a-q.Number) <= q.tolerance(false) && strings.Count(c.answer.Raw[s.start:s.end], "%") > 1 {
			return true // The rest of a share.
		}
		for _, b := range factors {
			if q.compares(a, b, 200*roundness) {
				return true
			}
		}
	}
	return widely && c.comparesFields(q)
}

// adjusts reports whether q is an amount with a tax or discount applied, the tax within one or what is left without it,
// an equal part of one, or a difference taken several times.
func adjusts(q *quantity, amounts, factors []float64) bool {
	const mostTimes = 5
	is := func(n float64) bool { return math.Abs(n-q.Number) < 0.0051 }
	for i, a := range amounts {
		for _, f := range factors {
			if is(a*(1+f/100)) || is(a*(1-f/100)) || is(a/(1+f/100)) || is(a-a/(1+f/100)) {
				return true
			}
		}
		for parts := 2.0; parts <= mostTimes; parts++ {
			if q.Decimals > 0 && is(a/parts) {
				return true
			}
		}
		for _, b := range amounts[:i] {
			for times := 2.0; times <= mostTimes; times++ {
				if is(math.Abs(a-b)*times) || is((a+b)*times) {
					return true
				}
			}
		}
	}
	return false
}
