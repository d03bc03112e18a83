package text

import (
	"strings"
	"time"
)

// DateKey is the Key of a day of the year.
func DateKey(month time.Month, day int) uint64 { return mix(Date, uint64(month)<<8|uint64(day)) }

// Day returns the month and day of a Date.
func (v Value) Day() (time.Month, int) {
	day := daysByKey[v.Key]
	return time.Month(day[0]), int(day[1])
}

var daysByKey = func() map[uint64][2]uint8 {
	days := map[uint64][2]uint8{}
	for month := time.January; month <= time.December; month++ {
		for day := 1; day <= 31; day++ {
			days[DateKey(month, day)] = [2]uint8{uint8(month), uint8(day)}
		}
	}
	return days
}()

// dateOrTime reads a date or a time of day whose first number begins at start.
func (v *valueScanner) dateOrTime(start int) (end int, ok bool) {
	s := v.s
	first, end := digits(s, start)
	width := end - start
	if width > 4 || width == 3 {
		return 0, false
	}
	if end, ok := v.numericDate(start, first, end); ok {
		if end+1 < len(s) && s[end] == 'T' && isDigit(s[end+1]) {
			hour, next := digits(s, end+1)
			if after, ok := v.clock(end+1, hour, next); ok {
				return after, true
			}
		}
		return end, true
	}
	if width > 2 {
		return 0, false
	}
	if end, ok := v.clock(start, first, end); ok {
		return end, true
	}
	return v.namedDate(start, first, end)
}

func (v *valueScanner) numericDate(start, first, at int) (end int, ok bool) {
	s := v.s
	if at+1 >= len(s) || (s[at] != '-' && s[at] != '/' && s[at] != '.') {
		return 0, false
	}
	second, middle := digits(s, at+1)
	if middle == at+1 || middle-at > 3 || middle == len(s) || s[middle] != s[at] {
		return 0, false
	}
	third, end := digits(s, middle+1)
	if end+1 < len(s) && s[end] == s[at] && isDigit(s[end+1]) {
		return 0, false
	}
	if at-start == 4 {
		return end, end-middle <= 3 && v.addDate(start, end, first, second, third)
	}
	if end-middle-1 != 4 {
		return 0, false
	}
	monthFirst := v.addDate(start, end, third, first, second)
	dayFirst := first != second && v.addDate(start, end, third, second, first)
	if monthFirst && dayFirst {
		v.out[len(v.out)-1].Alternative = true
	}
	return end, monthFirst || dayFirst
}

// namedDate reads "Nov 6", "6th of November" and the like, with a year if one follows.
func (v *valueScanner) namedDate(start, day, end int) (int, bool) {
	s := v.s
	for _, ordinal := range [...]string{"st", "nd", "rd", "th"} {
		if strings.HasPrefix(s[end:], ordinal) {
			end += len(ordinal)
			break
		}
	}
	if end < len(s) && (shapes[s[end]] != 0 || (end+1 < len(s) && (s[end] == '.' || s[end] == ',') && isDigit(s[end+1]) && !isYear(s, end+1))) {
		return 0, false
	}
	month, from := monthBefore(s, start)
	if month != 0 && (len(v.out) == v.first || int(v.out[len(v.out)-1].End) <= from) {
		start = from
	} else if month, end = monthAfter(s, end); month == 0 {
		return 0, false
	}
	year := 0
	if at := len(s) - len(strings.TrimLeft(s[end:], ", -")); at-end <= 2 && isYear(s, at) {
		year, end = digits(s, at)
	}
	return end, v.addDate(start, end, year, month, day)
}

func isYear(s string, at int) bool {
	year, end := digits(s, at)
	return end-at == 4 && year >= 1500 && year < 2200
}

func monthBefore(s string, at int) (month, start int) {
	if at < len("May ") || s[at-1] != ' ' {
		return 0, 0
	}
	end := at - 1
	if s[end-1] == '.' {
		end--
	}
	for start = end; start > 0 && end-start <= len("September") && shapes[s[start-1]] != 0; {
		start--
	}
	return monthNamed(s[start:end]), start
}

func monthAfter(s string, at int) (month, end int) {
	if at == len(s) || (s[at] != ' ' && s[at] != '-') {
		return 0, 0
	}
	start := at + 1
	if strings.HasPrefix(s[start:], "of ") {
		start += len("of ")
	}
	for end = start; end < len(s) && end-start <= len("September") && shapes[s[end]] != 0; {
		end++
	}
	return monthNamed(s[start:end]), end
}

func monthNamed(word string) int {
	// In lower case, these are verbs.
	if len(word) < 3 || word == "may" || word == "march" || word == "mar" {
		return 0
	}
	for month := time.January; month <= time.December; month++ {
		name := month.String()
		if name[0]|0x20 != word[0]|0x20 {
			continue
		}
		if strings.EqualFold(word, name) || strings.EqualFold(word, name[:3]) || (month == time.September && strings.EqualFold(word, "sept")) {
			return int(month)
		}
	}
	return 0
}

func (v *valueScanner) addDate(start, end, year, month, day int) bool {
	if month < 1 || month > 12 || day < 1 || day > 31 {
		return false
	}
	v.out = append(v.out, Value{Kind: Date, Key: DateKey(time.Month(month), day), Number: float64(year), Start: uint32(start), End: uint32(end)})
	return true
}

// clock reads "15:00", "15:00:07.250+01:00", "3:00 PM" and "3pm". Seconds and zone are passed over.
func (v *valueScanner) clock(start, hour, end int) (int, bool) {
	s := v.s
	minute, hasMinute := 0, false
	if end+1 < len(s) && s[end] == ':' {
		n, next := digits(s, end+1)
		if n > 59 || (next-end != len(":00") && (next-end != len(":0") || !v.inTimeRange(start, next))) {
			return 0, false
		}
		minute, hasMinute, end = n, true, pastSeconds(s, next)
	}
	if afternoon, next, ok := meridiem(s, end); ok && hour >= 1 && hour <= 12 {
		hour, end = hour%12, next
		if afternoon {
			hour += 12
		}
	} else if !hasMinute || hour > 24 {
		return 0, false
	}
	minutes := hour%24*60 + minute
	v.out = append(v.out, Value{Kind: Time, Key: TimeKey(minutes), Number: float64(minutes), Start: uint32(start), End: uint32(end)})
	return end, true
}

// inTimeRange reports whether s[start:end] is one end of a range such as "9:0-17:30", where minutes may lack their zero.
func (v *valueScanner) inTimeRange(start, end int) bool {
	if n := len(v.out); n > v.first && v.out[n-1].Kind == Time && int(v.out[n-1].End) == start-1 {
		return v.s[start-1] == '-'
	}
	if !strings.HasPrefix(v.s[end:], "-") {
		return false
	}
	_, colon := digits(v.s, end+1)
	return colon > end+1 && strings.HasPrefix(v.s[colon:], ":")
}

// TimeKey is the Key of a minute of the day.
func TimeKey(minute int) uint64 { return mix(Time, uint64(minute)) }

func pastSeconds(s string, end int) int {
	if end+1 >= len(s) || s[end] != ':' || !isDigit(s[end+1]) {
		return end
	}
	_, end = digits(s, end+1)
	if end+1 < len(s) && s[end] == '.' && isDigit(s[end+1]) {
		_, end = digits(s, end+1)
	}
	if zone := s[end:]; len(zone) >= len("+01:00") && (zone[0] == '+' || zone[0] == '-') && zone[3] == ':' && !strings.HasPrefix(zone[6:], ":") {
		end += len("+01:00")
	}
	return end
}

func meridiem(s string, at int) (afternoon bool, end int, ok bool) {
	if at < len(s) && s[at] == ' ' {
		at++
	} else if strings.HasPrefix(s[at:], "\u202f") {
		at += len("\u202f")
	}
	if at+1 >= len(s) || (s[at]|0x20 != 'a' && s[at]|0x20 != 'p') {
		return false, 0, false
	}
	end = at + 1
	if s[end] == '.' {
		end++
	}
	if end == len(s) || s[end]|0x20 != 'm' || (end+1 < len(s) && shapes[s[end+1]] != 0) {
		return false, 0, false
	}
	return s[at]|0x20 == 'p', end + 1, true
}
