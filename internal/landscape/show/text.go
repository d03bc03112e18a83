package show

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/landscape"
)

// WriteText writes each task's traps and cores, and then the figures over all tasks.
func (r *Report) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	// Write errors come back from Flush.
	line := func(cells ...string) {
		for i := range cells {
			cells[i] = display.Printable(cells[i])
		}
		_, _ = fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	var flat []*Task
	for _, t := range r.Ranked() {
		if t.isFlat() && len(t.Notes()) == 1 {
			flat = append(flat, t)
			continue
		}
		line(t.Title() + ": " + t.Tally())
		for _, side := range []landscape.Side{landscape.Trap, landscape.Core} {
			headline := t.Headline(side)
			for _, b := range headline {
				line("", string(side), fmt.Sprintf("%s [block %d]", b.Sentence(), b.ID))
			}
			if more := len(t.On(side)) - len(headline); more > 0 {
				line("", "", "and "+display.Count(more, "weaker "+string(side)))
			}
		}
		for _, note := range t.Notes() {
			line("", note[0], note[1])
		}
		line()
	}
	if len(flat) > 0 {
		line(fmt.Sprintf("No trap or core in %s: %s.", titles(flat), whyFlat(r.Params)))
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
