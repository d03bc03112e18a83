package show

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/report"
)

// WriteText writes each task's traps and cores, and then the figures over all tasks.
func (r *Report) WriteText(w io.Writer) error {
	const mostPerSide = 5
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	// Write errors come back from Flush.
	line := func(cells ...string) {
		for i := range cells {
			cells[i] = report.Printable(cells[i])
		}
		_, _ = fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	for _, t := range r.Ranked() {
		line(t.Title() + ": " + t.Tally())
		for _, side := range []landscape.Side{landscape.Trap, landscape.Core} {
			blocks := t.On(side)
			for _, b := range blocks[:min(len(blocks), mostPerSide)] {
				line("", fmt.Sprintf("%s #%d", side, b.ID), b.Finding)
			}
			if more := len(blocks) - mostPerSide; more > 0 {
				line("", string(side), fmt.Sprintf("and %d more", more))
			}
		}
		for _, note := range t.Notes() {
			line("", note[0], note[1])
		}
		line()
	}
	for _, table := range r.Tables() {
		line(strings.TrimSpace(table.Title + ". " + table.About))
		for _, row := range table.Rows {
			line(append([]string{""}, row...)...)
		}
		for _, remark := range table.Remarks {
			line("  " + remark)
		}
		line()
	}
	line(r.Summary())
	return out.Flush()
}
