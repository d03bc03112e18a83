package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func parseRange(fromText, toText string, now time.Time) (from, to time.Time, err error) {
	if from, err = parseTime(fromText, now); err != nil {
		return from, to, fmt.Errorf("--from %w", err)
	}
	if to, err = parseTime(cmp.Or(toText, "now"), now); err != nil {
		return from, to, fmt.Errorf("--to %w", err)
	}
	if to.After(now) {
		to = now
	}
	if from.After(to) {
		return from, to, fmt.Errorf("--from, %s, is later than the end, %s", timestamp(from), timestamp(to))
	}
	return from, to, nil
}

// parseTime reads a moment, a day in UTC, or how long ago.
func parseTime(text string, now time.Time) (time.Time, error) {
	if text == "now" {
		return now, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(count, 10, 14); err == nil {
			return now.Add(-time.Duration(days) * 24 * time.Hour), nil
		}
	}
	if ago, err := time.ParseDuration(text); err == nil {
		return now.Add(-ago.Abs()), nil
	}
	return now, fmt.Errorf("%q is no time; write 2026-11-02, 2026-11-02T09:00:00Z with its zone, or how long ago, as 90m or 7d", text)
}

// addHeaders reads headers as curl takes them. Its errors repeat nothing of them.
func addHeaders(header http.Header, values []string) error {
	for i, value := range values {
		where := fmt.Sprint("header ", i+1)
		if path, isFile := strings.CutPrefix(value, "@"); isFile {
			data, err := os.ReadFile(path)
			if pathError, ok := errors.AsType[*fs.PathError](err); ok {
				return fmt.Errorf("the file of %s: %w", where, pathError.Err)
			}
			if value, _, err = transform.String(unicode.BOMOverride(transform.Nop), string(data)); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			where = "each line of " + path
		}
		for line := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == '\r' || r == '\n' }) {
			name, content, _ := strings.Cut(line, ":")
			name, content = strings.TrimSpace(name), strings.TrimSpace(content)
			if strings.TrimSpace(line) == "" {
				continue
			}
			if !httpguts.ValidHeaderFieldName(name) || content == "" || !httpguts.ValidHeaderFieldValue(content) {
				return fmt.Errorf("%s must be like 'Name: value'", where)
			}
			header.Add(name, content)
		}
	}
	return nil
}
