// Package report shows runs and verdicts to people.
package report

import (
	"fmt"
	"io"

	"github.com/culprit/culprit/internal/display"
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
	if text = display.Printable(text); p.colour && s != plain {
		return styled("\x1b[" + string(s) + "m" + text + "\x1b[0m")
	}
	return styled(text)
}

// line cleans every argument that is a plain string.
func (p *Printer) line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = display.Printable(text)
		}
	}
	_, _ = fmt.Fprintf(p.out, format+"\n", args...)
}
