package claim

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/text"
)

// joined reads two figures as one, in the unit of the second: "1 hour 30 minutes", "5 ft 4 inches", "1万8400". It returns nil if they are two.
func joined(d *text.Doc, a, b *quantity) *quantity {
	const longestGap = len(" kilometers, and ")
	if b.Start <= a.End || int(b.Start-a.End) > longestGap {
		return nil
	}
	whole, gap := *b, d.Raw[a.End:b.Start]
	if scale, rest := myriad(gap); scale > b.size() && rest == "" {
		whole.Number += a.size() / b.scale
		return &whole
	}
	if a.measure.dimension == 't' && b.unit == text.Stem("m") {
		whole.measure = minutes
	}
	_, gap = nextWord(gap)
	if gap = strings.Trim(gap, " ,"); (gap != "" && gap != "and") || a.measure.dimension != whole.measure.dimension ||
		a.measure.dimension == 'h' || a.measure.factor <= whole.measure.factor {
		return nil
	}
	whole.Number += a.Number * a.measure.factor / whole.measure.factor
	return &whole
}

var minutes = measures[text.Stem("minute")]

// compound counts the figures at the start of values that together give one which the sources have, or else is 0.
func (c *checker) compound(values []text.Value) (parts int) {
	const mostParts, longestGap = 4, 20
	if len(values) < 2 || values[0].Kind != text.Figure || values[1].Start > values[0].End+longestGap || c.searches > maxSearches {
		return 0
	}
	whole := quantityOf(c.answer, values[0])
	for parts = 1; parts < min(len(values), mostParts) && values[parts].Kind == text.Figure; parts++ {
		longer := joined(c.answer, whole, quantityOf(c.answer, values[parts]))
		if longer == nil {
			break
		}
		whole = longer
	}
	if parts == 1 {
		return 0
	}
	c.searches++
	// The smallest part is as often cut off as rounded.
	tolerance := 1.999 * whole.tolerance(false)
	if c.isDuration(whole) || slices.ContainsFunc(c.quantities(), func(other *quantity) bool { return whole.restates(other, tolerance) }) {
		return parts
	}
	return 0
}

// restatesCompound reports whether q is what a source gives in two units.
func (c *checker) restatesCompound(q *quantity, tolerance float64) bool {
	figures := c.quantities()
	for i := 1; i < len(figures); i++ {
		if a, b := figures[i-1], figures[i]; a.source == b.source && (a.scale > 1 || a.measure.dimension != 0) {
			if whole := joined(a.source.Doc, a, b); whole != nil && q.restates(whole, tolerance) {
				return true
			}
		}
	}
	return false
}
