package claim

import (
	"strings"

	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

const daysInWeek = 7

// schedule is a table in the sources that gives days of the week their hours, from Sunday on.
type schedule struct {
	days [daysInWeek]hours
	rows int
	// ambiguous is set when a day has two different entries, as when several places are listed.
	ambiguous bool
}

type hours struct {
	*source
	offset      int
	open, close float64
}

var (
	weekdays = numbered("sunday/sundays/sun, monday/mondays/mon, tuesday/tuesdays/tue/tues, wednesday/wednesdays/wed, " +
		"thursday/thursdays/thu/thurs, friday/fridays/fri, saturday/saturdays/sat")
	through    = text.NewLexicon("to, through, thru, until, till")
	everyDay   = text.NewLexicon("seven days a week, 7 days a week, every day, everyday, daily, all week")
	workdays   = text.NewLexicon("weekday, weekdays")
	weekend    = text.NewLexicon("weekend, weekends")
	exceptions = text.NewLexicon("closed, except, excluding, not, apart from, other than")
	closed     = text.NewLexicon("closed")
	variations = text.NewLexicon("vary, varies, varying, varied, different, extended, depending, most, between, earliest, latest")
	opening    = text.NewLexicon("open, opens, hours, operates, operating, runs")
)

// read notes a row such as "Monday: 9:00-17:00", where values begins with the time at word i.
func (w *schedule) read(s *source, i int, values []text.Value) {
	if i == 0 || len(values) < 2 || !isRange(s.Raw, values[0], values[1]) {
		return
	}
	day, isDay := weekdays[s.Words[i-1].Hash]
	if !isDay || !inKey(s.Raw, s.Words[i-1].End()) && i > 1 && !endsSentence(s.Doc, i-2) {
		return
	}
	row := hours{s, int(values[0].Start), values[0].Number, values[1].Number}
	if known := w.days[day]; known.source == nil {
		w.days[day] = row
		w.rows++
	} else if known.open != row.open || known.close != row.close {
		w.ambiguous = true
	}
}

func isRange(raw string, from, to text.Value) bool {
	return from.Kind == text.Time && to.Kind == text.Time && to.Start >= from.End && joinsRange(raw[from.End:to.Start])
}

func joinsRange(gap string) bool {
	switch strings.Trim(gap, " .") {
	case "-", "–", "—", "to", "until", "till":
		return true
	}
	return false
}

// daySet is days of the week that a statement names together.
type daySet struct {
	days       uint8
	start, end int
}

// daySets reads "Monday to Friday", "Saturday and Sunday" and the like. A time between two names parts them.
func daySets(d *text.Doc, s *statement) (sets []daySet) {
	const all, saturdayAndSunday = 1<<daysInWeek - 1, 1<<6 | 1
	parted, previous := true, -1
	for i := 0; i < len(s.words); i++ {
		var days uint8
		rest := s.words[i:]
		day, isDay := weekdays[rest[0].Hash]
		switch {
		case isDay && rest[0].Shape&text.Upper != 0:
			days = 1 << day
			if previous >= 0 && (joinsRange(d.Raw[s.words[previous].End():rest[0].Start]) || (previous == i-2 && through.At(s.words[i-1:]) > 0)) {
				for from := weekdays[s.words[previous].Hash]; from != day; from = (from + 1) % daysInWeek {
					days |= 1 << from
				}
			}
			previous = i
		case everyDay.At(rest) > 0:
			days, i = all, i+everyDay.At(rest)-1
		case workdays.At(rest) > 0:
			days = all &^ saturdayAndSunday
		case weekend.At(rest) > 0:
			days = saturdayAndSunday
		default:
			parted = parted || rest[0].Shape&text.Digit != 0 || grammar.At(rest) == 0
			continue
		}
		if parted {
			sets, parted = append(sets, daySet{start: int(rest[0].Start)}), false
		}
		set := &sets[len(sets)-1]
		set.days, set.end = set.days|days, s.words[i].End()
	}
	return sets
}

// checkSchedule compares the days and hours of a statement with the table, row by row.
func (c *checker) checkSchedule(s *statement) finding {
	const fewestRows = 3
	if c.week.rows < fewestRows || c.week.ambiguous {
		return finding{}
	}
	s = beforeExceptions(c.answer, s)
	var ranges [][]text.Value
	for i := 1; s != nil && i < len(s.values); i++ {
		if isRange(c.answer.Raw, s.values[i-1], s.values[i]) {
			ranges = append(ranges, s.values[i-1:i+1])
		}
	}
	if s == nil || (len(ranges) == 0 && !opening.In(s.words)) {
		return finding{}
	}
	sets := daySets(c.answer, s)
	paired, later := len(sets) == len(ranges) && !variations.In(s.words), uint8(0)
	// A later set overrides an earlier one: "daily from 9 to 5, and on Sunday from 10 to 4".
	for i := len(sets) - 1; i >= 0; i-- {
		for day, row := range c.week.days {
			switch {
			case (sets[i].days&^later)&(1<<day) == 0:
			case row.source == nil:
				return finding{label: verdict.Unsupported, basis: Field, start: sets[i].start, end: sets[i].end}
			case paired && (!sameHour(row.open, ranges[i][0].Number) || !sameHour(row.close, ranges[i][1].Number)):
				return finding{
					label: verdict.Contradicted, basis: Field, source: row.around(row.offset),
					start: int(ranges[i][0].Start), end: int(ranges[i][1].End),
				}
			}
		}
		later |= sets[i].days
	}
	return finding{}
}

// beforeExceptions cuts off a last clause such as ", and closed on Monday". It returns nil if the exception may narrow the rest.
func beforeExceptions(d *text.Doc, s *statement) *statement {
	exception, found := exceptions.Find(s.words)
	if !found {
		return s
	}
	comma := strings.LastIndexByte(d.Raw[s.start:exception.Start], ',')
	if comma < 0 || everyDay.In(s.words) || !closed.In(s.words[exception.First:exception.First+1]) {
		return nil
	}
	end := s.start + comma
	return &statement{start: s.start, end: end, words: s.words[:wordAt(s.words, end)], values: valuesIn(d, s.start, end)}
}

// sameHour allows for a time that is written without "pm".
func sameHour(a, b float64) bool { return int(a-b)%halfDay == 0 }

const halfDay = 12 * 60
