package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/historyfile"
)

func (s *memorySettings) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Add past incidents from CSV or JSON lines, all or none",
		Long: `Add past incidents from CSV or JSON lines, all or none. FILE can be -.

A row is one attempt. It needs a description and a fix, and can have a date, service, agent, environment, category,
outcome, kind, cause, notes, minutes, version, and an incident key that groups rows. Importing a file again adds nothing.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			rows, unused, err := readHistory(args[0], cmd.InOrStdin())
			if err != nil {
				return err
			}
			return s.use(cmd, true, func(ctx context.Context, fleet memory.Fleet) error {
				done, err := fleet.Import(ctx, rows)
				if err != nil {
					return fmt.Errorf("%s: %w; nothing was imported", args[0], err)
				}
				if len(unused) > 0 {
					cmd.PrintErrln("Columns not used:", display.Printable(strings.Join(unused, ", ")))
				}
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "Imported %s and %s; skipped %s stored already.\n",
					display.Count(done.Incidents, "incident"), display.Count(done.Attempts, "attempt"), display.Count(done.Known, "row"))
				return err
			})
		},
	}
}

func readHistory(path string, in io.Reader) (rows []entity.HistoryRow, unused []string, err error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, nil, err
		}
		defer file.Close()
		in = file
	}
	if rows, unused, err = historyfile.Read(in); err != nil {
		return nil, nil, fmt.Errorf("%s: %w; nothing was imported", path, err)
	}
	return rows, unused, nil
}

func (s *memorySettings) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print incidents and attempts as import takes them, or corrected verdicts as labels for culprit eval",
		Args:  cobra.NoArgs,
	}
	format := addFormatFlag(cmd, "jsonl", "csv", "labels")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.use(cmd, false, func(ctx context.Context, fleet memory.Fleet) error {
			if *format == "labels" {
				labels, err := fleet.Labels(ctx)
				if err != nil {
					return err
				}
				return historyfile.WriteLines(cmd.OutOrStdout(), labels)
			}
			rows, err := fleet.Export(ctx)
			if err != nil {
				return err
			}
			if *format == "csv" {
				return historyfile.WriteCSV(cmd.OutOrStdout(), rows)
			}
			return historyfile.WriteLines(cmd.OutOrStdout(), rows)
		})
	}
	return cmd
}
