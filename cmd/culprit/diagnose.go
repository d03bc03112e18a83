package main

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/report"
	"github.com/culprit/culprit/internal/verdict"
	"github.com/culprit/culprit/internal/web"
)

type diagnosis struct {
	input
	results []offline.Result
	colour  bool
	judge   judging
}

var formats = map[string]func(*diagnosis, io.Writer) error{
	"text": (*diagnosis).writeText,
	"json": (*diagnosis).writeJSON,
	"otlp": (*diagnosis).writeOTLP,
	"html": (*diagnosis).writeHTML,
}

func newDiagnoseCommand() *cobra.Command {
	var d diagnosis
	var failOn []string
	format := "text"
	cmd := &cobra.Command{
		Use:   "diagnose FILE...",
		Short: "Give a verdict on each agent run in trace files",
		Long: `Give a verdict on each agent run in trace and log files, folders, or - for standard input.
The files are pooled, so one trace may be spread over several.

The exit status is 0 when all input was read, 1 when a verdict matches --fail-on, and 2 when something could not be read.`,
		Example: "  culprit diagnose traces.jsonl\n  culprit diagnose --format json --fail-on failed traces/",
		Args:    needsFiles,
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			for _, outcome := range failOn {
				if !slices.Contains(verdict.Outcomes, verdict.Outcome(outcome)) {
					return fmt.Errorf("--fail-on %q is no outcome; use any of %v", outcome, verdict.Outcomes)
				}
			}
			if err := d.judge.check(); err != nil {
				return err
			}
			d.keep, d.colour = format == "otlp", report.WantsColour(cmd.OutOrStdout())
			if d.results, err = d.diagnose(cmd, paths); err != nil {
				return err
			}
			if err := d.judge.revise(cmd, d.results); err != nil {
				return err
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			if err := formats[format](&d, out); err != nil {
				return err
			}
			if err := out.Flush(); err != nil {
				return err
			}
			if !d.troubled && slices.ContainsFunc(d.results, func(r offline.Result) bool { return slices.Contains(failOn, string(r.Verdict.Outcome)) }) {
				return exitVerdict
			}
			return d.status()
		},
	}
	addChoiceFlag(cmd, &format, "format", "what to print", namesOf(formats))
	cmd.Flags().StringSliceVar(&failOn, "fail-on", nil, "exit with status 1 if a run has one of these `outcomes`, such as failed,suspect")
	d.addFlags(cmd)
	d.judge.addFlags(cmd)
	return cmd
}

func (d *diagnosis) writeText(out io.Writer) error {
	printer, counts := report.NewPrinter(out, d.colour), map[verdict.Outcome]int{}
	for _, r := range d.results {
		printer.Verdict(&r.Verdict, r.Run)
		counts[r.Verdict.Outcome]++
	}
	if len(d.results) < 2 {
		return nil
	}
	_, err := fmt.Fprintln(out, report.Tally(counts))
	return err
}

func (d *diagnosis) writeJSON(out io.Writer) error {
	for _, r := range d.results {
		if err := r.Verdict.WriteJSON(out); err != nil {
			return err
		}
	}
	return nil
}

func (d *diagnosis) writeHTML(out io.Writer) error {
	runs := make([]web.Diagnosed, len(d.results))
	for i, r := range d.results {
		runs[i] = web.Diagnosed{Run: r.Run, Verdict: r.Verdict}
	}
	return web.WriteReport(out, runs)
}

// writeOTLP writes every span that was read, with the verdicts on them, as one OTLP/JSON request a line.
func (d *diagnosis) writeOTLP(out io.Writer) error {
	return d.shelf.Enrich(d.results, func(batch ptrace.Traces) error {
		line, err := new(ptrace.JSONMarshaler).MarshalTraces(batch)
		if err == nil {
			_, err = out.Write(append(line, '\n'))
		}
		return err
	})
}
