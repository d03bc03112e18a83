package eval

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"text/tabwriter"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/wilson"
)

// Table is one question, answered for each set.
type Table struct {
	Title string
	Rows  []Row
}

// Row is the figures of one set, or of one task type in it.
type Row struct {
	Name    string
	Figures []Figure
}

// Figure is one cell. Value is a percentage, or NaN where there is none.
type Figure struct {
	Name  string
	Value float64
	Text  string
}

// Rate is how often something held.
type Rate struct{ Hits, Of int }

func (r *Rate) count(hit bool) {
	if r.Of++; hit {
		r.Hits++
	}
}

func (r Rate) percent() float64 { return 100 * float64(r.Hits) / float64(r.Of) }

func (r Rate) figure(name string) Figure { return percentage(name, r.percent()) }

// counted shows the counts too.
func (r Rate) counted(name string) Figure {
	f := r.figure(name)
	if r.Of > 0 {
		f.Text += fmt.Sprintf(" (%d/%d)", r.Hits, r.Of)
	}
	return f
}

// interval is Wilson's, at 95%.
func (r Rate) interval() Figure {
	low, high := wilson.Interval(r.Hits, r.Of)
	return Figure{"95%", math.NaN(), fmt.Sprintf("%.0f-%.0f", 100*low, 100*high)}
}

func percentage(name string, value float64) Figure {
	if math.IsNaN(value) {
		return Figure{name, value, "-"}
	}
	return Figure{name, value, fmt.Sprintf("%.1f", value)}
}

func size(n int) Figure { return count("n", n) }

func count(name string, n int) Figure { return Figure{name, math.NaN(), strconv.Itoa(n)} }

// Write prints the tables that have rows.
func Write(out io.Writer, tables []Table) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	gap := ""
	for _, table := range tables {
		if len(table.Rows) == 0 {
			continue
		}
		fmt.Fprintf(w, "%s%s\nset", gap, table.Title)
		for _, f := range table.Rows[0].Figures {
			fmt.Fprint(w, "\t", f.Name)
		}
		for _, row := range table.Rows {
			fmt.Fprint(w, "\n", display.Printable(row.Name))
			for _, f := range row.Figures {
				fmt.Fprint(w, "\t", f.Text)
			}
		}
		fmt.Fprintln(w)
		gap = "\n"
	}
	return w.Flush()
}
