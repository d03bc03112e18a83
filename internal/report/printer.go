// Package report shows runs and verdicts to people.
package report

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
)

// Printer writes text for a terminal or a log. All that comes from a trace is stripped of control characters.
type Printer struct {
	out    io.Writer
	colour bool
}

// NewPrinter returns a printer. Write errors are for out to keep, as a bufio.Writer does.
func NewPrinter(out io.Writer, colour bool) *Printer { return &Printer{out, colour} }

type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "33"
)

// styled is text that is safe to print.
type styled string

func (p *Printer) paint(s style, text string) styled {
	if text = Printable(text); p.colour && s != plain {
		return styled("\x1b[" + string(s) + "m" + text + "\x1b[0m")
	}
	return styled(text)
}

// line cleans every argument that is a plain string.
func (p *Printer) line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = Printable(text)
		}
	}
	_, _ = fmt.Fprintf(p.out, format+"\n", args...)
}

// Printable keeps text on its line, and from steering a terminal or reversing what follows it.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Count is n and its noun.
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
