// Package display makes text fit to be shown: short, and unable to steer a terminal.
package display

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Ellipsis marks a cut.
const Ellipsis = "…"

// Cap cuts s to at most limit bytes, between characters, and marks the cut.
func Cap(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := max(0, limit-len(Ellipsis))
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + Ellipsis
}

// Printable keeps text on its line, and from steering a terminal or reversing what follows it.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case steers(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func steers(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Count is n and its noun, which must take a plain s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Ago reads like "3 hours ago".
func Ago(now, then time.Time) string {
	switch age := now.Sub(then); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return Count(int(age.Minutes()), "minute") + " ago"
	case age < 48*time.Hour:
		return Count(int(age.Hours()), "hour") + " ago"
	default:
		return Count(int(age.Hours()/24), "day") + " ago"
	}
}
