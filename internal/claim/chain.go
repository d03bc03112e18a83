package claim

import (
	"math"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

var rateFields = stemSet("rate, tax, vat, discount, apr, interest, factor, multiplier, markup, fx")

// multipliers lists what a sum of money may have been multiplied by: a rate or percentage that the run was given,
// added, taken off or applied whole, or a count in the user's words. Each inner list is the uses of one figure.
func (c *checker) multipliers() (all [][]float64) {
	const most = 5
	for _, q := range c.quantities() {
		switch n := q.Number; {
		case len(all) == most || n == 0 || n == 1:
		case q.unit == percent || (rateFields[q.field] && n > 1 && n < 100):
			all = append(all, []float64{1 + n/100, 1 - n/100, n / 100, n, 1 / n})
		case rateFields[q.field]:
			all = append(all, []float64{1 + n, 1 - n, n, 1 / n})
		case q.source.Step.Kind == run.UserTurn && q.unit != money && !flow.Telling(q.Value):
			all = append(all, []float64{n, 1 / n})
		}
	}
	return all
}

// isChain reports whether the sum q is a price taken through several multipliers, as with a quantity, a discount and tax.
// Only a figure that is given to the cent is rare enough not to be hit by chance.
func (c *checker) isChain(q *quantity) bool {
	const mostPrices = 4
	if q.unit != money || q.Decimals < 2 || q.Number == math.Round(q.Number) {
		return false
	}
	var reached []float64
	for _, price := range c.quantities() {
		if price.unit == money && len(reached) < mostPrices {
			reached = append(reached, price.size())
		}
	}
	for _, uses := range c.multipliers() {
		for _, n := range reached {
			for _, by := range uses {
				reached = append(reached, n*by)
			}
		}
	}
	// Each stage may have been rounded.
	return slices.ContainsFunc(reached, func(n float64) bool { return math.Abs(n-q.size()) < 0.011 })
}

// isScaled reports whether q is rival for another period, or in proportion to a figure of the user's, as with a recipe.
func (c *checker) isScaled(q, rival *quantity) bool {
	is := func(by float64) bool { return math.Abs(rival.size()*by-q.size()) <= q.tolerance(false) }
	if periods.In(c.answer.Words) && slices.ContainsFunc([]float64{3, 4, 7, 12, 24, 30, 52, 365}, func(n float64) bool { return is(n) || is(1/n) }) {
		return true
	}
	for wanted := range c.spareFigures {
		if slices.ContainsFunc(rival.source.Values[:min(len(rival.source.Values), maxOperands)], func(v text.Value) bool {
			return v.Kind == text.Figure && v.Key != rival.Key && v.Number != 0 && is(wanted/v.Number)
		}) {
			return true
		}
	}
	return false
}

var periods = text.NewLexicon("per, each, a day, a week, a month, a quarter, a year, an hour, daily, weekly, monthly, quarterly, yearly, annually")

// spareFigures yields the figures of the user's last words that the answer repeats and no call or result has,
// so that they were left to the model to apply.
func (c *checker) spareFigures(yield func(float64) bool) {
	turn := c.Run.Last(run.UserTurn)
	if turn == nil {
		return
	}
	values := c.Doc(turn.Output).Values
	for _, v := range values[:min(len(values), maxOperands)] {
		taken := func(step *run.Step) bool {
			return step.Kind.Observes() && (slices.ContainsFunc(c.Doc(step.Arguments).Values, v.Same) || slices.ContainsFunc(c.Doc(step.Output).Values, v.Same))
		}
		if v.Kind == text.Figure && v.Number != 0 && c.lookUp(v.Key) != nil && !slices.ContainsFunc(c.Run.After(turn), taken) && !yield(v.Number) {
			return
		}
	}
}

// mayBeWorkedOut reports whether q could follow from rival in a way that no check tried, so that their differing proves nothing.
// A result that calls itself the total leaves no rate to apply.
func (c *checker) mayBeWorkedOut(s *statement, q, rival *quantity) bool {
	for range c.spareFigures {
		return true
	}
	return periods.In(s.words) || workings.In(s.words) ||
		(q.unit == money && (c.changesCurrency(q, rival) || (rival.field != total && (unitPrices[rival.field] || c.hasRate()) && len(c.multipliers()) > 0)))
}

// With these, a statement says that its figure is not the source's own.
var workings = text.NewLexicon("would, after, including, excluding, plus, minus, less, remaining, left, leaves, works out, equivalent, estimated, " +
	"should, could, might, suggest, suggested, proposed, target, budget, difference, save, saves, net, combined, together")

var unitPrices = stemSet("price, cost, fee, fare, night, day, hour, month, year, unit, seat, person, user")

func (c *checker) hasRate() bool {
	return slices.ContainsFunc(c.quantities(), func(q *quantity) bool { return q.unit == percent || rateFields[q.field] })
}

var signs = map[string]*text.Lexicon{
	"$": text.NewLexicon("usd, cad, aud, nzd, sgd, mxn, dollar, dollars"), "€": text.NewLexicon("eur, euro, euros"),
	"£": text.NewLexicon("gbp, pounds"), "¥": text.NewLexicon("jpy, cny, yen"), "₹": text.NewLexicon("inr, rupees"),
}

// changesCurrency reports whether q has the sign of one currency, and rival's source speaks only of another.
func (c *checker) changesCurrency(q, rival *quantity) bool {
	other := false
	for sign, names := range signs {
		theirs := strings.Contains(rival.source.Raw, sign) || names.In(rival.source.Words)
		if ours := strings.HasSuffix(c.answer.Raw[:q.Start], sign); ours && theirs {
			return false
		} else if !ours && theirs {
			other = true
		}
	}
	return other && hasCurrency(func(sign string) bool { return strings.HasSuffix(c.answer.Raw[:q.Start], sign) })
}

// isColumnTotal reports whether q stands in a table, and adds up the cells above it.
func (c *checker) isColumnTotal(q *quantity) bool {
	const mostRows = 64
	raw, sum, slack := c.answer.Raw, 0.0, q.tolerance(false)
	cellOf := func(at uint32) (line, cell int) {
		line = strings.LastIndexByte(raw[:at], '\n') + 1
		return line, strings.Count(raw[line:at], "|")
	}
	row, column := cellOf(q.Start)
	if column == 0 {
		return false
	}
	top := row
	for range mostRows {
		above := strings.LastIndexByte(raw[:max(0, top-1)], '\n') + 1
		if !strings.Contains(raw[above:top], "|") {
			break
		}
		top = above
	}
	for _, v := range valuesIn(c.answer, top, row) {
		// A heading such as "2025" stands above the rule.
		if _, cell := cellOf(v.Start); cell == column && v.Kind == text.Figure && !strings.Contains(raw[v.End:row], "---") {
			above := quantityOf(c.answer, v)
			if sum += above.size(); above.scale > 1 {
				slack += above.tolerance(false)
			}
		}
	}
	return sum != 0 && math.Abs(sum-q.size()) <= slack
}

// statesRate reports whether s has a percentage that the sources gave.
func (c *checker) statesRate(s *statement) bool {
	return slices.ContainsFunc(s.values, func(v text.Value) bool { return c.has(v.Key) && quantityOf(c.answer, v).unit == percent })
}
