package claim

import (
	"slices"
	"strings"
	"time"

	"github.com/culprit/culprit/internal/text"
)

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
	anyDay = text.Union(dayNames[:]...)
	// These lead up to the name of the day that it is now.
	present = text.NewLexicon("today is, today's, today, date is, date, current day, current day is, day of week, day of the week is, time is, now")
	spans   = map[uint64]float64{text.Stem("day"): 1, text.Stem("night"): 1, text.Stem("week"): daysInWeek}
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
		if days >= -daysInWeek && days < 2*daysInWeek && c.openWeekdays()[date.Weekday()] {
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

// openWeekdays marks the days of the week that the sources name and leave to be worked out.
// The Monday of "today is Monday" or "Monday, 9 March" is one known day, and bears out no other.
func (c *checker) openWeekdays() *[daysInWeek]bool {
	if c.weekdays == nil {
		c.weekdays = new([daysInWeek]bool)
		for _, s := range c.sources {
			for day := range anyDay.All(s.Words) {
				if !isKnownDay(s.Doc, day.First) {
					c.weekdays[weekdays[s.Words[day.First].Hash]] = true
				}
			}
		}
	}
	return c.weekdays
}

func isKnownDay(d *text.Doc, i int) bool {
	const longestLead, longestDate = 5, 24
	for n := 1; n <= min(i, longestLead); n++ {
		if present.At(d.Words[i-n:i]) == n && !endsSentence(d, i-1) {
			return true
		}
	}
	start, end := int(d.Words[i].Start), d.Words[i].End()
	beside := func(from, to int) bool {
		return from >= to || strings.TrimPrefix(strings.Trim(d.Raw[from:to], " ,("), "the") == ""
	}
	return slices.ContainsFunc(valuesIn(d, start-longestDate, end+len(", the ")+1), func(v text.Value) bool {
		return v.Kind == text.Date && beside(end, int(v.Start)) && beside(int(v.End), start)
	})
}

// isDuration reports whether q is the time between two times of day, or two dates, that follow each other in the sources.
func (c *checker) isDuration(q *quantity) bool {
	const day = 24 * time.Hour
	length := time.Duration(q.Number * spans[q.unit] * float64(day))
	if q.measure.dimension == 't' {
		length = time.Duration(q.Number * q.measure.factor * float64(time.Second))
	}
	if c.isAge(q, length) {
		return true
	}
	if length == 0 {
		return false
	}
	previous := map[text.Kind]*quantity{}
	for _, to := range c.namedValues() {
		from := previous[to.Kind]
		switch previous[to.Kind] = to; {
		case from == nil:
		case to.Kind == text.Time && (time.Duration(to.Number-from.Number)*time.Minute+day)%day == length:
			return true
		case to.Kind == text.Time && to.source != from.source && time.Duration(from.Number-to.Number)*time.Minute == length:
			return true // The newer source comes first.
		case to.Kind == text.Date:
			// Days may be counted with or without the last one.
			start := dateNear(from.Value, c.Run.Start)
			if between := dateNear(to.Value, start).Sub(start).Abs(); between == length || between+day == length {
				return true
			}
		}
	}
	return false
}

var yearUnit = text.Stem("year")

// isAge reports whether q is the whole years, or the length of days, between the day of the run and one of the first dates of the results.
func (c *checker) isAge(q *quantity, length time.Duration) bool {
	const mostDates, daysInYear = 8, 365.25
	if q.unit != yearUnit && spans[q.unit] != 1 {
		return false
	}
	today, dates := c.Run.Start.UTC().Truncate(24*time.Hour), 0
	for _, date := range c.namedValues() {
		if date.Kind != text.Date || !date.source.observed() || dates == mostDates {
			continue
		}
		dates++
		between := dateNear(date.Value, today).Sub(today).Abs()
		if (q.unit == yearUnit && float64(int(between.Hours()/24/daysInYear)) == q.Number) || (q.unit != yearUnit && between == length) {
			return true
		}
	}
	return false
}

// isTimestamp reports whether the date v is one that a field gives in Unix seconds or milliseconds, in some time zone.
func (c *checker) isTimestamp(v text.Value) bool {
	const earliest, latest, widestZone = 1e9, 4e9, 14 * time.Hour
	return slices.ContainsFunc(c.quantities(), func(q *quantity) bool {
		seconds := q.Number
		if seconds > latest {
			seconds /= 1000
		}
		if q.field == 0 || seconds < earliest || seconds > latest {
			return false
		}
		moment := time.Unix(int64(seconds), 0).UTC()
		since := moment.Sub(dateNear(v, moment))
		return since > -widestZone && since < 24*time.Hour+widestZone
	})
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
