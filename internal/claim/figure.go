package claim

import (
	"math"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

const (
	// maxQuantities is how many of the newest figures are tried as the origin of one that no source has as written.
	maxQuantities = 1024
	// With many operands, some sum matches any number.
	maxOperands = 32
)

// quantities returns the newest figures of the sources. Most answers never need them.
func (c *checker) quantities() []*quantity {
	if c.figures != nil {
		return c.figures
	}
	c.figures = []*quantity{}
	for _, s := range c.sources {
		for _, v := range s.Values {
			if len(c.figures) == maxQuantities {
				return c.figures
			}
			if v.Kind == text.Figure {
				q := quantityOf(s.Doc, v)
				q.source = s
				c.figures = append(c.figures, q)
			}
		}
	}
	return c.figures
}

// checkUnit decides on a value that a source has as written. A figure may stand there in another scale or unit.
func (c *checker) checkUnit(v text.Value) finding {
	supported := finding{label: verdict.Supported}
	if v.Kind != text.Figure {
		return supported
	}
	q := quantityOf(c.answer, v)
	to := q.measure
	if q.scale == 1 && to.dimension == 0 {
		return worse(supported, c.checkCurrency(q))
	}
	if c.searches++; c.searches > maxSearches || len(c.quantities()) == maxQuantities {
		return supported
	}
	result := supported
	for _, other := range c.quantities() {
		from := other.measure
		// Kilobytes and kibibytes pass for each other.
		otherUnit := to.dimension != 0 && from.dimension == to.dimension && math.Abs(from.factor/to.factor-1) > 0.1
		otherScale := q.scale > 1 && other.scale > 1 && other.scale != q.scale
		switch {
		case other.Key == v.Key && (otherUnit || otherScale):
			result = finding{
				label: verdict.Contradicted, basis: Value, start: int(v.Start), end: int(v.End),
				certain: otherScale && other.source.observed() && flow.Telling(v), source: other.source.around(int(other.Start)),
			}
		case other.Key == v.Key || q.restates(other, q.tolerance(false)):
			return supported
		}
	}
	return result
}

// checkCurrency finds a sum that one record gives in one currency, and the answer in another.
func (c *checker) checkCurrency(q *quantity) finding {
	t := c.lookUp(q.Key)
	if q.unit != money || t == nil || len(t.segments) != 1 {
		return finding{}
	}
	from := c.segments[t.segments[0]].source
	if !from.observed() || !from.JSON || len(from.Words) > maxSegmentWords || !c.changesCurrency(q, &quantity{source: from}) {
		return finding{}
	}
	return finding{label: verdict.Contradicted, basis: Value, start: int(q.Start), end: int(q.End), source: from.around(t.latest)}
}

// checkFigure decides on a figure that no source has as written.
func (c *checker) checkFigure(s *statement, v text.Value, closest segment) finding {
	q, at := quantityOf(c.answer, v), wordAt(s.words, int(v.Start))
	// Small numbers count, rank and cite things, which no source need spell out.
	telling := flow.Telling(v) || q.unit == money || q.unit == percent || q.scale > 1 || q.measure.dimension != 0
	hedged := hedges.In(s.words[max(0, at-2):at])
	if v.Number == 0 || (!telling && q.unit == 0 && at == 0) {
		return finding{}
	}
	if origin, found := c.partOfName(q); found {
		return finding{label: verdict.Supported, source: origin}
	}
	if outOf.At(s.words[max(0, at-2):]) > 0 && ratingScales[v.Number] {
		return finding{}
	}
	if c.isDuration(q) || (q.Number == float64(c.Run.Start.Year()) && q.unit != money) {
		return finding{label: verdict.Supported}
	}
	tolerance := q.tolerance(hedged)
	for _, other := range c.quantities() {
		if q.restates(other, tolerance) {
			return finding{label: verdict.Supported, source: other.source.around(int(other.Start))}
		}
	}
	if c.restatesCompound(q, tolerance) {
		return finding{label: verdict.Supported}
	}
	rival, rivals := c.rivalOf(q, s.words[max(0, at-3):min(len(s.words), at+3)], closest)
	// Among many figures, one is a swap away from any number.
	const fewFigures = 24
	slip := rivals > 0 && isSlip(q, rival) && (len(c.figures) <= fewFigures || q.Decimals > 0)
	switch {
	case c.computed(q, s, !slip), c.isColumnTotal(q), !slip && (c.isChain(q) || (rivals == 1 && c.isScaled(q, rival))):
		return finding{label: verdict.Supported}
	case slip || (rivals == 1 && (telling || rival.field != 0) && c.sameSubject(s, q, rival)):
		// In a long text, one other figure in the same unit can be about anything.
		const shortText = 120
		direct := rival.field != 0 || len(rival.source.Words) <= shortText
		complete := len(c.figures) < maxQuantities && !hedged && rival.source.Turn == nil
		return finding{
			label: verdict.Contradicted, basis: Value, source: rival.source.around(int(rival.Start)),
			certain: complete && telling && (slip || (direct && !c.Computed(v, c.Run.AnswerStep) && !c.mayBeWorkedOut(s, q, rival))),
			weak:    hedged && !slip && c.changesCurrency(q, rival),
		}
	case telling:
		// A sum beside a rate, such as a loan's payment, may rest on a formula that no check knows.
		return finding{label: verdict.Unsupported, basis: Value, weak: (q.unit == money && c.statesRate(s)) || customs.In(s.words[max(0, at-4):at])}
	}
	return finding{}
}

var (
	// These bring in a rule of thumb, which needs no source.
	customs = text.NewLexicon("usual, typical, typically, common, commonly, recommended, standard, default, e g, for example")
	// "4 out of 5" names a scale.
	outOf        = text.NewLexicon("out of")
	ratingScales = map[float64]bool{5: true, 10: true, 100: true}
)

// partOfName finds the identifier or the long number that q is a piece of, as in "the card ending in 4242".
func (c *checker) partOfName(q *quantity) (flow.Origin, bool) {
	digits := c.answer.Source(q.Value)
	if len(digits) < 4 || q.Decimals > 0 || q.unit == money {
		return flow.Origin{}, false
	}
	for _, values := range [][]*quantity{c.namedValues(), c.quantities()} {
		for _, other := range values {
			name := other.source.Source(other.Value)
			if (other.Kind != text.Figure && strings.Contains(name, digits)) || (len(name) > len(digits)+2 && other.Decimals == 0 && strings.HasSuffix(name, digits)) {
				return other.source.around(int(other.Start)), true
			}
		}
	}
	return flow.Origin{}, false
}

// rivalOf finds what q stands in place of: an observed figure in the same unit, or in a field that the words near q name.
// It counts the different figures that qualify; the answer must not state the one that it returns.
func (c *checker) rivalOf(q *quantity, near []text.Word, closest segment) (rival *quantity, rivals int) {
	stems, byField := contentStems(c.answer, near), false
	for _, other := range c.quantities() {
		named := other.field != 0 && slices.Contains(stems, other.field) && (other.unit == q.unit || other.unit == 0)
		alike := q.unit != 0 && other.unit == q.unit
		if (!named && !alike) || other.Number == 0 || !other.source.observed() {
			continue
		}
		if named && !byField {
			rival, rivals, byField = nil, 0, true
		}
		switch {
		case c.lookUp(other.Key) != nil:
		case isSlip(q, other):
			return other, 1
		case named != byField || (other.field == 0 && other.source != closest.source):
		case rival == nil || other.Key != rival.Key:
			rival, rivals = other, rivals+1
		}
	}
	return rival, rivals
}

// sameSubject reports whether a statement gives q as the very thing that rival measures: it names the field or the record,
// calls it a price, or brings in nothing new ahead of it.
func (c *checker) sameSubject(s *statement, q, rival *quantity) bool {
	const reach = 40
	novel := false
	for _, u := range s.terms {
		if u.isValue && slices.ContainsFunc(u.segments, func(id int32) bool { return c.segments[id].source == rival.source }) {
			return true
		}
		novel = novel || (c.isNew(u) && u.end <= int(q.Start) && int(q.Start)-u.end < reach)
	}
	return !novel || slices.ContainsFunc(s.words, func(w text.Word) bool {
		stem := c.answer.Stem(w)
		return stem == rival.field || (q.unit == money && moneyFields[stem] && !currencies[stem])
	})
}

// isSlip reports whether q is other with two neighbouring digits swapped.
func isSlip(q, other *quantity) bool {
	a, b := int64(q.Number*100+0.5), int64(other.Number*100+0.5)
	// Swapping digits changes a number by a multiple of nine.
	if (a-b)%9 != 0 || q.scale != other.scale || min(a, b) < 1000 || (max(a, b) < 10000 && a%100 == 0) {
		return false
	}
	for a > 0 && a%10 == b%10 {
		a, b = a/10, b/10
	}
	return a != b && min(a, b) >= 10 && a/100 == b/100 && a%10 == b/10%10 && b%10 == a/10%10
}
