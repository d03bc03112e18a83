package main

import (
	"fmt"
	"io"
	"time"

	"github.com/culprit/culprit/internal/report"
)

// progress tells how far a long job has come: on one line of a terminal, or now and then in a log.
type progress struct {
	out      io.Writer
	terminal bool
	next     time.Time
	shown    bool
}

func newProgress(out io.Writer) *progress {
	p := &progress{out: out, terminal: report.IsTerminal(out)}
	p.wait()
	return p
}

func (p *progress) wait() {
	interval := 5 * time.Second
	if p.terminal {
		interval = 300 * time.Millisecond
	}
	p.next = time.Now().Add(interval)
}

func (p *progress) show(format string, args ...any) {
	if time.Now().Before(p.next) {
		return
	}
	p.wait()
	p.clear()
	fmt.Fprintf(p.out, format, args...)
	if p.shown = p.terminal; !p.terminal {
		fmt.Fprintln(p.out)
	}
}

func (p *progress) bytes(done, total int64) {
	if total > 0 {
		p.show("reading: %d%% of %.0f MB", 100*done/total, float64(total)/1e6)
	} else {
		p.show("reading: %.0f MB", float64(done)/1e6)
	}
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.shown = false
	}
}
