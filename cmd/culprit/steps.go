package main

import (
	"bufio"
	"errors"

	"github.com/spf13/cobra"

	"github.com/culprit/culprit/internal/report"
)

func newStepsCommand() *cobra.Command {
	var in input
	var width int
	cmd := &cobra.Command{
		Use:   "steps FILE...",
		Short: "Show the steps of each run as they were read",
		Long: `Show the steps of each run as they were read, and what the instrumentation would have to record
for the checks that could not run. Start here when a verdict misses something.`,
		Args: needsFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			const narrowest, widest = 20, 1 << 20
			if width < narrowest || width > widest {
				return errors.New("--width must be from 20 to 1048576")
			}
			results, err := in.diagnose(cmd, paths)
			if err != nil {
				return err
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			printer := report.NewPrinter(out, report.WantsColour(cmd.OutOrStdout()))
			for _, r := range results {
				printer.Steps(r.Run, r.Verdict.Unchecked, width)
			}
			if err := out.Flush(); err != nil {
				return err
			}
			return in.status()
		},
	}
	cmd.Flags().IntVar(&width, "width", 140, "how many `bytes` of each text to show")
	in.addFlags(cmd)
	return cmd
}
