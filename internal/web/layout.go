package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/verdict"
)

// Anchor is the id of a step's row. It holds the trace id, since a page can show several runs.
func (v RunView) Anchor(step int) string { return fmt.Sprint("step-", v.Verdict.TraceID, "-", step) }

// Row is a step with its place on the page.
type Row struct {
	Step
	Anchor string
	// Left and Width place its bar, in percent of the run.
	Left, Width float64
	// LeftOut is the number of steps just before it that the view does not hold.
	LeftOut int
}

// Rows lays the steps out.
func (v RunView) Rows() []Row {
	const thinnest = 0.6
	total := max(v.Duration, 1)
	for _, s := range v.Steps {
		total = max(total, s.Offset+s.Duration)
	}
	rows, previous := make([]Row, len(v.Steps)), 0
	for i, s := range v.Steps {
		width := max(thinnest, 100*float64(s.Duration)/float64(total))
		rows[i] = Row{s, v.Anchor(s.Number), min(100-width, 100*float64(s.Offset)/float64(total)), width, s.Number - previous - 1}
		previous = s.Number
	}
	return rows
}

// Path is the way from the cause to the symptom, as far as it lies in this run.
func (v RunView) Path() (path []Row) {
	if len(v.Verdict.Suspects) == 0 {
		return nil
	}
	rows := v.Rows()
	for _, number := range v.Verdict.Suspects[0].Path {
		if i := slices.IndexFunc(rows, func(r Row) bool { return r.Number == number }); i >= 0 {
			path = append(path, rows[i])
		}
	}
	return path
}

// Holds reports whether the suspect is a step on this page.
func (v RunView) Holds(s verdict.Suspect) bool { return s.TraceID == "" && s.Step <= v.StepCount }

// Stretch is neighbouring rows, which are folded away if they are many and none bears on the verdict.
type Stretch struct {
	Rows   []Row
	Folded bool
}

// Timeline is the rows in stretches.
func (v RunView) Timeline() (timeline []Stretch) {
	const shortestFold = 6
	rows := v.Rows()
	// A step with a role is shown with its neighbours.
	matters := func(i int) bool {
		return i == 0 || i == len(rows)-1 || slices.ContainsFunc(rows[i-1:i+2], func(r Row) bool { return r.Role != "" })
	}
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && matters(end) == matters(start) {
			end++
		}
		timeline = append(timeline, Stretch{rows[start:end], !matters(start) && end-start >= shortestFold})
	}
	return timeline
}

// Summary says what a fold hides.
func (s Stretch) Summary() string {
	summary, failed := fmt.Sprintf("steps %d to %d", s.Rows[0].Number, s.Rows[len(s.Rows)-1].Number), 0
	for _, row := range s.Rows {
		if row.Failed {
			failed++
		}
	}
	if failed > 0 {
		summary += fmt.Sprintf(", of which %d failed", failed)
	}
	return summary
}

// Class is the step's classes in the style sheet.
func (s Step) Class() string {
	class, _, _ := strings.Cut(s.Kind, " ")
	if class = "kind-" + class; s.Role != "" {
		class += " role-" + string(s.Role)
	}
	if s.Failed {
		class += " has-error"
	}
	return class
}

// Gist is the start of the step's most telling text.
func (s Step) Gist() string {
	const width = 140
	if len(s.Fields) == 0 {
		return ""
	}
	i := max(0, slices.IndexFunc(s.Fields, func(f Field) bool { return f.Label == "error" }))
	return display.Cap(strings.Join(strings.Fields(s.Fields[i].Text), " "), width)
}
