package historyfile

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/culprit/culprit/internal/memory/entity"
)

var (
	plainDays  = []string{"2006-01-02", "2006/1/2", "2.1.2006", "2/Jan/06", "2/Jan/2006", "2-Jan-06", "2-Jan-2006", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"}
	dayFirst   = []string{"2/1/2006", "2/1/06"}
	monthFirst = []string{"1/2/2006", "1/2/06"}
	clocks     = []string{"", "T15:04:05Z07:00", "T15:04:05Z0700", "T15:04:05", "T15:04", " 15:04:05Z07:00", " 15:04:05 Z0700", " 15:04:05 UTC", " 15:04:05", " 15:04", " 3:04 PM", " 3:04:05 PM"}
)

var spreadsheetEpoch = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)

func parseWith(days []string, value string) (time.Time, bool) {
	for _, day := range days {
		for _, clock := range clocks {
			if t, err := time.Parse(day+clock, value); err == nil {
				return t.UTC(), true
			}
		}
	}
	return time.Time{}, false
}

// ParseTime reads a date, with or without a time, in any form whose meaning is plain. With no zone it is in UTC.
func ParseTime(value string) (time.Time, error) {
	if t, ok := parseWith(plainDays, norm.NFKC.String(strings.TrimSpace(value))); ok {
		return t, nil
	}
	return time.Time{}, fmt.Errorf("%.40q is not a date such as 2026-03-04 or 2026-03-04T15:00:00Z", value)
}

// setDates reads the dates of a whole file, since one such as 25/03/2026 says how to read 04/03/2026.
func setDates(rows []entity.HistoryRow, dates []string) error {
	var order []string
	var undecided []int
	for i, value := range dates {
		var err error
		if rows[i].Date, err = ParseTime(value); err == nil || value == "" {
			continue
		}
		if days, err := strconv.ParseFloat(value, 64); err == nil && days > 36500 && days < 73000 { // A spreadsheet's day number, in this century.
			rows[i].Date = spreadsheetEpoch.Add(time.Duration(days*24*60*60+0.5) * time.Second)
			continue
		}
		byDay, isByDay := parseWith(dayFirst, value)
		byMonth, isByMonth := parseWith(monthFirst, value)
		found := dayFirst
		switch {
		case !isByDay && !isByMonth:
			return fmt.Errorf("line %d: %w", rows[i].Line, err)
		case isByDay && isByMonth:
			if rows[i].Date = byDay; !byDay.Equal(byMonth) {
				undecided = append(undecided, i)
			}
			continue
		case isByMonth:
			found = monthFirst
		}
		if order != nil && order[0] != found[0] {
			return fmt.Errorf("line %d: %.40q has its day and month the other way round from an earlier date", rows[i].Line, value)
		}
		order = found
		rows[i].Date, _ = parseWith(order, value)
	}
	for _, i := range undecided {
		if order == nil {
			return fmt.Errorf("line %d: %.40q could have its day or its month first; write dates as 2026-03-04", rows[i].Line, dates[i])
		}
		rows[i].Date, _ = parseWith(order, dates[i])
	}
	return nil
}

func formatDate(r *entity.HistoryRow) string { return r.Date.Format(time.RFC3339Nano) }
