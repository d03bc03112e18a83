package report

import (
	"strings"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/verdict"
)

// fixes gives each suggestion a line, and the first the beginning of its wording.
func (p *Printer) fixes(fixes []verdict.Fix) {
	const width = 240
	heading := "try"
	for _, fix := range fixes {
		if fix.Summary == "" {
			continue
		}
		line := fix.Summary
		if opening, _, _ := strings.Cut(fix.Text, "\n"); heading != "" && opening != "" {
			line += ": " + display.Cap(opening, width)
		}
		if !fix.Testable {
			line += " (advice; a replay cannot test it)"
		}
		p.line("  %-8s  %s", heading, line)
		heading = ""
	}
}

// advice prints what the memory said of the fixes that were tried before.
func (p *Printer) advice(v *verdict.Verdict) {
	if len(v.Fixes) > 0 && v.Fixes[0].Record != "" {
		fix := v.Fixes[0]
		p.line("  fix       %s: %s, confidence: %s", p.paint(green, fix.Name), fix.Record, fix.Confidence)
	}
	for _, fix := range v.Avoid {
		p.line("  avoid     %s: %s", fix.Name, fix.Record)
	}
	if v.URL != "" {
		p.line("  history   %s", v.URL)
	}
}
