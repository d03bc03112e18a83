package main

import (
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/tracefile"
)

// input is the trace files that a command was given.
type input struct {
	settings
	// keep asks for the spans themselves, on the shelf.
	keep  bool
	shelf offline.Shelf
	// troubled is set once something could not be read or diagnosed.
	troubled bool
}

func needsFiles(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name at least one trace file or folder, or - for standard input")
	}
	return nil
}

// read yields what the files hold. One that cannot be read is reported at once, and the others are still read.
func (in *input) read(cmd *cobra.Command, paths []string) iter.Seq2[tracefile.Batch, error] {
	return func(yield func(tracefile.Batch, error) bool) {
		progress := newProgress(cmd.ErrOrStderr())
		defer progress.clear()
		for batch, err := range tracefile.Read(paths, tracefile.Options{Stdin: cmd.InOrStdin(), Progress: progress.bytes}) {
			if err != nil {
				progress.clear()
				in.complain(cmd, err)
			}
			if in.keep && batch.Traces.SpanCount() > 0 {
				in.shelf.Add(batch.Traces)
			}
			if !yield(batch, nil) {
				return
			}
		}
	}
}

// diagnose reads the files and returns the runs that got a verdict.
func (in *input) diagnose(cmd *cobra.Command, paths []string) ([]offline.Result, error) {
	engine, err := in.engine(cmd.Context())
	if err != nil {
		return nil, err
	}
	traces := offline.NewPool(engine)
	results, lost := traces.DiagnoseFiles(in.read(cmd, paths))
	for _, err := range lost {
		in.complain(cmd, err)
	}
	if len(results) == 0 && traces.Traces() > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "culprit: no agent step in %s; if your framework has attribute names of its own, map them under keys in --config\n",
			display.Count(traces.Traces(), "trace"))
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
