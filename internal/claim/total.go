package claim

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/text"
)

// isTotal reports whether q adds up or averages one field, or counts the records, over all that one tool returned,
// or adds up the fields of a short result.
func (c *checker) isTotal(q *quantity, s *statement) bool {
	if c.totals == nil {
		c.totals = c.addUp()
	}
	if c.isRemainder(q) {
		return true
	}
	averaged := averages.In(s.words)
	for column, t := range c.totals {
		fits := q.unit != percent && q.measure == column.measure && (q.unit != money || !column.records) &&
			(column.key != "" || column.records || column.unit == q.unit || (column.unit != money && q.unit != money))
		if fits && (math.Abs(t.sum-q.size()) <= q.tolerance(false) || (averaged && math.Abs(t.sum/t.count-q.size()) <= q.tolerance(false))) {
			return true
		}
	}
	return false
}

// isRemainder reports whether q is what is left of the largest field of a short record, less one other or all the others.
func (c *checker) isRemainder(q *quantity) bool {
	const mostFields = 5
	all := c.quantities()
	i := slices.IndexFunc(all, func(other *quantity) bool { return other.source.observed() })
	if i < 0 || q.unit == percent {
		return false
	}
	var fields []float64
	for _, other := range all[i:] {
		if other.source == all[i].source && other.field != 0 {
			fields = append(fields, other.size())
		}
	}
	if len(fields) < 2 || len(fields) > mostFields {
		return false
	}
	whole, rest := slices.Max(fields), 0.0
	is := func(less float64) bool { return math.Abs(whole-less-q.size()) < 0.005 }
	for _, n := range fields {
		rest += n
	}
	return is(rest-whole) || slices.ContainsFunc(fields, is)
}

var averages = text.NewLexicon("average, averaged, averages, averaging, mean, avg")

type running struct{ sum, count float64 }

// column is the figures of one tool that share a field or a unit, or else its records.
type column struct {
	tool, key string
	unit      uint64
	measure   measure
	records   bool
	// row is set instead of a key where the figures are all those of one result.
	row *source
}

func (c *checker) addUp() map[column]running {
	totals := map[column]running{}
	add := func(to column, n float64) { totals[to] = running{totals[to].sum + n, totals[to].count + 1} }
	var previous *quantity
	var last column
	for _, q := range c.quantities() {
		if !q.source.observed() || q.unit == percent {
			continue
		}
		// The numbers of a list all belong to its field.
		if previous == nil || previous.source != q.source || last.key == "" || previous.End > q.Start || strings.TrimSpace(q.source.Raw[previous.End:q.Start]) != "," {
			last = column{tool: q.source.Step.Tool, key: keyBefore(q.source.Raw, int(q.Start)), unit: q.unit, measure: q.measure}
		}
		previous = q
		// The figures of a long document are mostly about other things.
		brief := len(q.source.Words) <= maxSegmentWords
		if last.key != "" || (q.unit != 0 && brief) {
			add(last, q.size())
		}
		if last.key != "" && brief {
			add(column{row: q.source, unit: q.unit, measure: q.measure}, q.size())
		}
	}
	for _, s := range c.sources {
		if s.observed() && s.JSON {
			add(column{tool: s.Step.Tool, records: true}, records(s.Doc))
		}
	}
	return totals
}

// records is the length of the list that a result is, or of the longest that it holds.
func records(result *text.Doc) (n float64) {
	page := gjson.Parse(result.Raw)
	if page.IsArray() {
		return page.Get("#").Num
	}
	for _, field := range page.ForEach {
		if field.IsArray() {
			n = max(n, field.Get("#").Num)
		}
	}
	return n
}

// comparesFields reports whether the percentage q is the share of one field in another, or the change from one to the other.
func (c *checker) comparesFields(q *quantity) bool {
	var fields []*quantity
	for _, other := range c.quantities() {
		if other.field != 0 && other.unit != percent && other.Number != 0 && other.source.observed() && len(fields) < maxOperands {
			fields = append(fields, other)
		}
	}
	// Among many fields some pair gives any percentage, so there each is compared only with the next of a like name.
	few := 3
	if q.Decimals > 0 {
		few = 6
	}
	names := make([][]string, len(fields))
	for i, f := range fields {
		names[i] = nameParts(cmp.Or(keyBefore(f.source.Raw, int(f.Start)), lineKey(f.source.Raw, f.Value)))
	}
	for i, a := range fields {
		for j := i + 1; j < len(fields); j++ {
			b := fields[j]
			alike := a.field == b.field || slices.ContainsFunc(names[i], func(part string) bool { return slices.Contains(names[j], part) })
			if (alike || len(fields) <= few) && (q.compares(a.size(), b.size(), 0) || q.compares(b.size(), a.size(), 0)) {
				return true
			}
			if alike && len(fields) > few {
				break
			}
		}
	}
	return false
}

// compares reports whether the percentage q is a's share of b, or the change from b to a, to within slack points more than q's own rounding.
func (q *quantity) compares(a, b, slack float64) bool {
	share := a / b * 100
	return a != b && min(math.Abs(share-q.Number), math.Abs(math.Abs(share-100)-q.Number)) <= q.tolerance(false)+slack
}
