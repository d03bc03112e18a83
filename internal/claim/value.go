package claim

import (
	"slices"
	"time"

	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// maxSearches bounds the values of one answer that are looked for in other forms. The rest are left unchecked.
const maxSearches = 256

// checkValues looks for each figure, date, time, identifier and address of a statement.
func (c *checker) checkValues(s *statement, closest segment) (worst finding) {
	for i, v := range s.values {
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
		case c.otherwiseWritten(s, v) || (v.Kind == text.Date && c.isRelative(v)):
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
	return finding{label: verdict.Contradicted, basis: Value, source: rival.source.around(int(rival.Start))}
}

var (
	dayOffsets = map[int]*text.Lexicon{
		-1: text.NewLexicon("yesterday, last night, day before, previous day"),
		1:  text.NewLexicon("tomorrow, next day, day after, following day, overnight"),
		2:  text.NewLexicon("day after tomorrow, two days, two nights"),
		7:  text.NewLexicon("next week, a week, one week"),
		14: text.NewLexicon("two weeks, fortnight"),
	}
	dayNames = func() (names [daysInWeek]*text.Lexicon) {
		for day := range names {
			names[day] = text.Phrase(time.Weekday(day).String())
		}
		return names
	}()
	spans = map[uint64]float64{text.Stem("day"): 1, text.Stem("night"): 1, text.Stem("week"): daysInWeek}
)

// isRelative reports whether the date v is what "tomorrow", "Friday" or "in 3 days" comes to,
// counted from the day of the run or from a date in the sources.
func (c *checker) isRelative(v text.Value) bool {
	const maxAnchors = 8
	today := c.Run.Start.UTC().Truncate(24 * time.Hour)
	anchors := []time.Time{today}
	for _, q := range c.namedValues() {
		if q.Kind == text.Date && len(anchors) < maxAnchors {
			anchors = append(anchors, dateNear(q.Value, today))
		}
	}
	for i, anchor := range anchors {
		date := dateNear(v, anchor)
		days := int(date.Sub(anchor).Hours() / 24)
		if phrases := dayOffsets[days]; (i == 0 && days == 0) || (phrases != nil && c.mentions(phrases)) {
			return true
		}
		if days >= -daysInWeek && days < 2*daysInWeek && c.mentions(dayNames[date.Weekday()]) {
			return true
		}
		for _, q := range c.quantities() {
			span := spans[q.unit]
			if q.field != 0 {
				span = spans[q.field]
			}
			if n := int(span * q.Number); n != 0 && (n == days || n == -days) {
				return true
			}
		}
	}
	return false
}

// dateNear gives a date that has no year the one that brings it closest to anchor.
func dateNear(v text.Value, anchor time.Time) time.Time {
	month, day := v.Day()
	year := int(v.Number)
	if year == 0 {
		year = anchor.Year() + int(anchor.Month()-month)/7
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}
