package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/historyfile"
)

func (s *memorySettings) listCommand() *cobra.Command {
	var filter memory.ProblemFilter
	cmd := &cobra.Command{Use: "list", Short: "List problems, the latest first", Args: cobra.NoArgs}
	format := addFormatFlag(cmd, "text", "json")
	cmd.Flags().StringVar(&filter.Agent, "agent", "", "only this agent's: an id or a `name`")
	cmd.Flags().StringVar(&filter.Category, "category", "", "only those of this `category`")
	cmd.Flags().IntVar(&filter.Limit, "limit", memory.DefaultPage, "how many to list")
	cmd.Flags().IntVar(&filter.Offset, "offset", 0, "how many to skip")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.use(cmd, false, func(ctx context.Context, fleet memory.Fleet) error {
			list, err := fleet.Problems(ctx, filter)
			switch {
			case err != nil:
				return err
			case len(list.Problems) == 0:
				cmd.PrintErrln("No problems found. They come from the Collector, or from culprit memory import.")
				return nil
			case list.Next > 0:
				defer cmd.PrintErrf("There are more: add --offset %d.\n", list.Next)
			}
			if *format == "json" {
				return historyfile.WriteLines(cmd.OutOrStdout(), list.Problems)
			}
			labels, err := fleet.AgentLabels(ctx)
			if err != nil {
				return err
			}
			return printProblems(cmd.OutOrStdout(), list.Problems, labels, fleet.Now())
		})
	}
	return cmd
}

// memoryTable aligns rows of text that users wrote.
type memoryTable struct{ *tabwriter.Writer }

func newMemoryTable(out io.Writer) memoryTable {
	return memoryTable{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)}
}

func (t memoryTable) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = display.Printable(cell)
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

func printProblems(out io.Writer, problems []entity.Problem, labels map[string]string, now time.Time) error {
	table := newMemoryTable(out)
	table.row("PROBLEM", "RUNS", "LAST SEEN", "AGENTS", "SUMMARY")
	for _, p := range problems {
		agents, summary := "none", display.Cap(p.Summary, 100)
		if detail := p.Detail(); detail != "" {
			summary += " (" + detail + ")"
		}
		if len(p.Agents) > 0 {
			agents = labels[p.Agents[0]]
		}
		if len(p.Agents) > 1 {
			agents += fmt.Sprintf(" +%d", len(p.Agents)-1)
		}
		if p.MutedUntil.After(now) {
			summary += " (muted)"
		}
		table.row(p.ID, fmt.Sprint(p.Runs), p.LastSeen.Format("2006-01-02 15:04"), agents, summary)
	}
	return table.Flush()
}

func (s *memorySettings) recommendCommand() *cobra.Command {
	var agent string
	cmd := &cobra.Command{
		Use:     "recommend PROBLEM",
		Short:   "Say what to try for a problem, given by its id or described in words",
		Example: "  culprit memory recommend 9f2c41d07be3a655 --agent scheduler\n  culprit memory recommend \"the flight search times out\"",
		Args:    cobra.MinimumNArgs(1),
	}
	format := addFormatFlag(cmd, "text", "json")
	cmd.Flags().StringVar(&agent, "agent", "", "the agent that has it: an id or a `name`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return s.use(cmd, false, func(ctx context.Context, fleet memory.Fleet) error {
			analysis, err := fleet.AnalyzeNamed(ctx, strings.Join(args, " "), agent)
			if err != nil {
				return err
			}
			if *format == "json" {
				return historyfile.WriteLines(cmd.OutOrStdout(), []memory.Analysis{analysis})
			}
			labels, err := fleet.AgentLabels(ctx)
			if err != nil {
				return err
			}
			return printAnalysis(cmd.OutOrStdout(), &analysis, labels, fleet.Now())
		})
	}
	return cmd
}

func printAnalysis(out io.Writer, a *memory.Analysis, labels map[string]string, now time.Time) error {
	table := newMemoryTable(out)
	section := func(title string, rows int) {
		if rows > 0 {
			fmt.Fprintf(table, "\n%s\n", title)
		}
	}
	table.row(fmt.Sprintf("%s Confidence: %s.", a.Summary, a.Confidence))
	if a.Winner == nil {
		table.row(fmt.Sprintf("Searched for: %s", display.Cap(a.Searched.Wording, 200)))
	} else {
		section("Rules", len(a.Checks))
		for _, check := range a.Checks {
			table.row("", map[bool]string{true: "met", false: "not met"}[check.Met], check.Level, check.Rule+" ("+check.Numbers+")")
		}
	}
	section("Not chosen", len(a.Alternatives))
	for _, other := range a.Alternatives {
		table.row("", other.Fix, other.Reason)
	}
	section("Worked on other agents", len(a.Elsewhere))
	for _, fix := range a.Elsewhere {
		table.row("", fix.Fix, display.Count(len(fix.WorkedOn), "agent"))
	}
	section("Evidence", len(a.Evidence))
	for _, e := range a.Evidence {
		outcome := string(e.Outcome)
		if e.Observed {
			outcome += " (observed)"
		}
		table.row("", display.Ago(now, e.At), labels[e.Agent], outcome, e.Fix)
	}
	return table.Flush()
}

func (s *memorySettings) recordCommand() *cobra.Command {
	var n memory.NewAttempt
	cmd := &cobra.Command{
		Use:     "record PROBLEM --fix FIX",
		Short:   "Record a fix that was tried on a problem, given by its id or described in words",
		Example: "  culprit memory record 9f2c41d07be3a655 --fix \"put the date in the prompt\" --outcome success\n  culprit memory record 9f2c41d07be3a655 --fix \"raise the timeout\" --version 1.4.2",
		Args:    cobra.MinimumNArgs(1),
	}
	format, flags := addFormatFlag(cmd, "text", "json"), cmd.Flags()
	flags.StringVar(&n.Fix, "fix", "", "what was tried, in a few `words`")
	flags.StringVar((*string)(&n.Outcome), "outcome", string(entity.Unknown), "success, partial, failed or unknown")
	flags.StringVar(&n.Agent, "agent", "", "an id or a `name`; needed if several agents have had the problem")
	flags.StringVar(&n.Kind, "kind", "", "the `kind` of fix, such as prompt, tool, config or model")
	flags.StringVar(&n.Cause, "cause", "", "the cause, as confirmed")
	flags.StringVar(&n.Notes, "notes", "", "anything that the next person should know")
	flags.Float64Var(&n.Minutes, "minutes", 0, "how long it took")
	flags.StringVar(&n.Version, "version", "", "the service.version that ships the fix, so that traffic can settle an unknown outcome")
	flags.StringVar(&n.Key, "key", "", "an idempotency `key`: repeating the command with it records nothing more")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return s.use(cmd, false, func(ctx context.Context, fleet memory.Fleet) error {
			attempt, created, err := fleet.RecordNamed(ctx, strings.Join(args, " "), n)
			if errors.Is(err, memory.ErrWhichAgent) {
				return fmt.Errorf("%w; add --agent NAME", err)
			} else if err != nil {
				return err
			}
			if *format == "json" {
				return historyfile.WriteLines(cmd.OutOrStdout(), []entity.Attempt{attempt})
			}
			verb := map[bool]string{true: "Recorded", false: "Already recorded as"}[created]
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s attempt %s on problem %s.\n", verb, attempt.ID, attempt.Problem)
			return err
		})
	}
	return cmd
}
