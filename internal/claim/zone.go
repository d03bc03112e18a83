package claim

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/text"
)

var zones = text.NewLexicon("utc, gmt, time zone, timezone, tz, et, est, edt, ct, cst, cdt, mst, mdt, pt, pst, pdt, cet, cest, bst, ist, jst, aest, aedt, " +
	"eastern, central, pacific, local time, your time, my time")

// inOtherZone reports whether the time or date v can be one that a source gives with its zone, moved to another.
// The trace seldom says which, so any shift by half hours passes, and a date may move by a day.
func (c *checker) inOtherZone(v text.Value) bool {
	const step = 30
	return slices.ContainsFunc(c.namedValues(), func(q *quantity) bool {
		if q.Kind != text.Time || !q.source.observed() || !c.speaksOfZones() || (!hasOffset(q.source.Raw[q.Start:]) && !zones.In(q.source.Words)) {
			return false
		}
		if v.Kind == text.Time {
			return int(v.Number-q.Number)%step == 0
		}
		const longestDate = 24
		return slices.ContainsFunc(valuesIn(q.source.Doc, int(q.Start)-longestDate, int(q.Start)), func(date text.Value) bool {
			day := dateNear(date, c.Run.Start)
			return date.Kind == text.Date && dateNear(v, day).Sub(day).Abs().Hours() == 24
		})
	})
}

// speaksOfZones reports whether the answer names a zone, or a place's time as in "Sydney time".
func (c *checker) speaksOfZones() bool {
	words := c.answer.Words
	for i := 1; i < len(words); i++ {
		if words[i].Hash == timeWord && words[i-1].Shape&text.Upper != 0 && english.At(words[i-1:]) == 0 {
			return true
		}
	}
	return zones.In(words) || c.mentions(whereabouts)
}

var (
	timeWord    = text.Hash("time")
	whereabouts = text.NewLexicon("time zone, timezone, my time, local time")
)

// hasOffset reports whether the time that s begins with ends in Z or in an offset.
func hasOffset(s string) bool {
	rest := strings.TrimLeft(s, "0123456789:.")
	return strings.HasPrefix(rest, "Z") || strings.HasPrefix(rest, "+") || (strings.HasPrefix(rest, "-") && len(s)-len(rest) >= len("00:00:00"))
}
