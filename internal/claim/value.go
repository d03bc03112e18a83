package claim

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/cue"
	"github.com/culprit/culprit/internal/flow"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// maxSearches bounds the values of one answer that are looked for in other forms. The rest are left unchecked.
const maxSearches = 256

// checkValues looks for each figure, date, time, identifier and address of a statement.
func (c *checker) checkValues(s *statement, closest segment) (worst finding) {
	parts := 0
	for i, v := range s.values {
		if parts = max(parts-1, 0); parts == 0 {
			parts = c.compound(s.values[i:])
		}
		if parts > 0 {
			worst = worse(worst, finding{label: verdict.Supported})
			continue
		}
		if v.Alternative || c.sourced(v) || (i+1 < len(s.values) && s.values[i+1].Alternative && c.sourced(s.values[i+1])) {
			worst = worse(worst, c.checkUnit(v))
			continue
		}
		if c.searches++; c.searches > maxSearches {
			continue
		}
		var f finding
		switch {
		case v.Kind == text.Figure:
			f = c.checkFigure(s, v, closest)
		case v.Kind == text.Identifier && v.End-v.Start < 4 && c.answer.Raw[v.Start] > 'Z':
			// "n-1" is algebra.
		case c.otherwiseWritten(s, v) || (v.Kind == text.Date && (c.isRelative(v) || c.isTimestamp(v))) || c.isShortHash(v),
			(v.Kind == text.Time || v.Kind == text.Date) && c.inOtherZone(v), v.Kind == text.Identifier && c.wasLookedUp(v):
			f.label = verdict.Supported
		default:
			f = c.mismatch(v)
		}
		c.derived[v.Key] = f.label == verdict.Supported
		f.start, f.end = int(v.Start), int(v.End)
		worst = worse(worst, f)
	}
	return worst
}

func (c *checker) sourced(v text.Value) bool {
	if c.has(v.Key) && (v.Kind != text.Date || v.Number == 0) {
		return true
	}
	_, found := c.Source(v, c.Run.AnswerStep)
	return found || c.derived[v.Key]
}

// otherwiseWritten reports whether the sources have v in pieces, or on the other clock.
func (c *checker) otherwiseWritten(s *statement, v text.Value) bool {
	if v.Kind == text.Time {
		minute := int(v.Number)
		if c.sourced(text.Value{Kind: text.Time, Key: text.TimeKey((minute + halfDay) % (2 * halfDay))}) {
			return c.answer.Raw[v.End-1] <= '9' && minute < halfDay+60
		}
		return minute%halfDay == 0 && c.mentions(noon)
	}
	words := s.words[wordAt(s.words, int(v.Start)):]
	for i, w := range words {
		if w.Start >= v.End {
			break
		}
		if grammar.At(words[i:]) == 0 && !c.has(c.answer.Stem(w)) {
			return false
		}
	}
	// The pieces of a date are small numbers, which any long source has.
	return v.Kind != text.Date || (c.answer.Raw[v.Start] > '9' && !c.hasDates())
}

// isShortHash reports whether v is the beginning of a much longer identifier, as commits and containers are named.
func (c *checker) isShortHash(v text.Value) bool {
	const shortest = 7
	short := c.answer.Source(v)
	return v.Kind == text.Identifier && len(short) >= shortest && slices.ContainsFunc(c.namedValues(), func(q *quantity) bool {
		long := q.source.Source(q.Value)
		return len(long) >= 2*len(short) && strings.HasPrefix(long, short)
	})
}

// wasLookedUp reports whether a model gave v as the id of a look-up that found a record, which shows that it exists.
func (c *checker) wasLookedUp(v text.Value) bool {
	origin, found := c.First(v)
	return found && slices.ContainsFunc(origin.Step.Callees, func(call *run.Step) bool {
		result := c.Doc(call.Output)
		return c.failures.Worked(call) && result.JSON && len(result.Words) > 0 && !cue.FoundNothing(result) &&
			slices.ContainsFunc(c.Arguments(call.Arguments), func(a flow.Argument) bool { return a.Value == c.answer.Source(v) })
	})
}

var noon = text.NewLexicon("noon, midday, midnight")

// mentions reports whether any source has one of the phrases.
func (c *checker) mentions(phrases *text.Lexicon) bool {
	found, known := c.mentioned[phrases]
	if !known {
		found = slices.ContainsFunc(c.sources, func(s *source) bool { return phrases.In(s.Words) })
		c.mentioned[phrases] = found
	}
	return found
}

// namedValues returns the newest dates, times, identifiers and addresses of the sources.
func (c *checker) namedValues() []*quantity {
	if c.named == nil {
		c.named = []*quantity{}
		for _, s := range c.sources {
			for _, v := range s.Values {
				if v.Kind != text.Figure && len(c.named) < maxQuantities {
					c.named = append(c.named, &quantity{Value: v, source: s})
				}
			}
		}
	}
	return c.named
}

func (c *checker) hasDates() bool {
	return slices.ContainsFunc(c.namedValues(), func(q *quantity) bool { return q.Kind == text.Date && q.source.Raw[q.Start] <= '9' })
}

// mismatch labels a value that no source has: contradicted if the results hold just one of its kind that the answer leaves out.
func (c *checker) mismatch(v text.Value) finding {
	var rival *quantity
	for _, other := range c.namedValues() {
		alike := other.Kind == v.Kind && (v.Kind == text.Date || v.Kind == text.Time || other.End-other.Start == v.End-v.Start)
		if !alike || !other.source.observed() || other.Alternative || (other.Key != v.Key && c.lookUp(other.Key) != nil) {
			continue
		}
		if rival != nil && rival.Key != other.Key {
			return finding{label: verdict.Unsupported, basis: Value}
		}
		rival = other
	}
	if rival == nil {
		return finding{label: verdict.Unsupported, basis: Value}
	}
	return finding{
		label: verdict.Contradicted, basis: Value, source: rival.source.around(int(rival.Start)),
		certain: v.Kind == text.Identifier && isTransposed(c.answer.Source(v), rival.source.Source(rival.Value)),
	}
}

// isTransposed reports whether two identifiers of one length differ only in that two neighbouring characters have changed places.
func isTransposed(a, b string) bool {
	const shortest = 6
	for i := 0; len(a) >= shortest && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
