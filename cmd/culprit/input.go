package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/pool"
	"github.com/culprit/culprit/internal/report"
	"github.com/culprit/culprit/internal/tracefile"
)

// input is the trace files that a command was given.
type input struct {
	settings
	// keep asks for the spans themselves, in batches.
	keep    bool
	batches []ptrace.Traces
	// troubled is set once something could not be read or diagnosed.
	troubled bool
}

func needsFiles(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name at least one trace file or folder, or - for standard input")
	}
	return nil
}

// read pools the files. One that cannot be read is reported, and the others are still read.
func (in *input) read(cmd *cobra.Command, paths []string) (*pool.Pool, error) {
	engine, err := in.engine(cmd.Context())
	if err != nil {
		return nil, err
	}
	traces, progress := pool.New(engine), newProgress(cmd.ErrOrStderr())
	defer progress.clear()
	for batch, err := range tracefile.Read(paths, tracefile.Options{Stdin: cmd.InOrStdin(), Progress: progress.bytes}) {
		if err != nil {
			progress.clear()
			in.complain(cmd, err)
		}
		traces.AddTraces(batch.Traces)
		traces.AddLogs(batch.Logs)
		if in.keep && batch.Traces.SpanCount() > 0 {
			in.batches = append(in.batches, batch.Traces)
		}
	}
	return traces, nil
}

// diagnose reads the files and returns the runs that got a verdict.
func (in *input) diagnose(cmd *cobra.Command, paths []string) ([]pool.Result, error) {
	traces, err := in.read(cmd, paths)
	if err != nil {
		return nil, err
	}
	results := slices.DeleteFunc(traces.Diagnose(), func(r pool.Result) bool {
		if r.Err != nil {
			in.complain(cmd, r.Err)
		}
		return r.Err != nil
	})
	if len(results) == 0 && traces.Traces() > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "culprit: no agent step in %s; if your framework has attribute names of its own, map them under keys in --config\n",
			report.Count(traces.Traces(), "trace"))
	}
	return results, nil
}

func (in *input) complain(cmd *cobra.Command, err error) {
	in.troubled = true
	complain(cmd.ErrOrStderr(), err)
}

func (in *input) status() error {
	if in.troubled {
		return exitTrouble
	}
	return nil
}
