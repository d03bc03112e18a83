package replay

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/display"
)

// printer leaves write errors for out to keep, as a bufio.Writer does.
type printer struct{ out io.Writer }

func (p printer) line(format string, args ...any) {
	_, _ = fmt.Fprintln(p.out, display.Printable(fmt.Sprintf(format, args...)))
}

var modes = map[string]string{"trace": "from the trace alone", "agent": "with the agent"}

// WriteText prints the report for a person.
func (r *Report) WriteText(out io.Writer) {
	p := printer{out}
	p.line("%s", r.Summary)
	p.line("  trace %s, replayed %s", r.TraceID, strings.TrimSuffix(modes[r.Mode]+", asking for "+r.Model, ", asking for "))
	for _, caveat := range r.Caveats {
		p.line("  note: %s", caveat)
	}
	if len(r.Fixes) == 0 {
		p.line("  there is no fix to try; give your own with --fix")
	}
	var departures []string
	for _, trial := range r.Fixes {
		p.line("")
		p.line("%s  %s: %s", strings.ToUpper(string(trial.Result)), trial.Name, trial.Summary)
		p.line("  because   %s", trial.Reason)
		for _, arm := range []struct {
			heading string
			tries   []Try
		}{{"no fix", trial.Control}, {"with it", trial.Tries}} {
			var outcomes []string
			for _, try := range arm.tries {
				outcomes = append(outcomes, string(try.Outcome))
				departures = append(departures, try.Departures...)
			}
			if outcomes != nil {
				p.line("  %-8s  %s", arm.heading, strings.Join(outcomes, ", "))
			}
		}
		if trial.Result == Proven || trial.Result == StepFixed {
			heading := "wording"
			for line := range strings.Lines(trial.Text) {
				p.line("  %-8s  %s", heading, strings.TrimSpace(line))
				heading = ""
			}
		}
	}
	if len(departures) > 0 {
		const most = 10
		p.line("")
		p.line("The agent departed from the recording:")
		departures = slices.Compact(slices.Sorted(slices.Values(departures)))
		for _, departure := range departures[:min(len(departures), most)] {
			p.line("  %s", departure)
		}
		if len(departures) > most {
			p.line("  and in %d more ways, which --format json lists", len(departures)-most)
		}
	}
	p.line("")
}

// WriteText prints the comparison for a person.
func (c *Comparison) WriteText(out io.Writer) {
	p := printer{out}
	p.line("%s of %s compared", display.Count(c.Runs, "run"), display.Count(c.Tasks, "task"))
	if len(c.Arms) > 0 {
		p.line("%-20s %8s %9s  %s", "arm", "got past", "finished", "difference in points (95% interval)")
	}
	for _, arm := range c.Arms {
		if arm.Tasks == 0 {
			p.line("%-20s untested: %s", arm.Name, arm.Reason)
			continue
		}
		difference := ""
		if d := arm.Difference; d != nil {
			difference = fmt.Sprintf("  %+.0f (%+.0f to %+.0f)", 100*d.Value, 100*d.Low, 100*d.High)
		}
		if arm.Tasks < c.Tasks {
			difference += ", on " + display.Count(arm.Tasks, "task")
		}
		p.line("%-20s %7.0f%% %8.0f%%%s", arm.Name, 100*arm.Rate, 100*arm.Finished, difference)
	}
	for _, skipped := range c.Skipped {
		p.line("skipped %s: %s", skipped.TraceID, skipped.Reason)
	}
}
