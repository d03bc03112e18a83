package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/landscape/show"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/run"
)

var landscapeFormats = map[string]func(*show.Report, io.Writer) error{
	"text":   (*show.Report).WriteText,
	"json":   (*show.Report).WriteJSON,
	"html":   (*show.Report).WriteHTML,
	"review": (*show.Report).WriteReview,
}

var taskSets = map[string]func(keys.Task) string{
	"suite":  func(t keys.Task) string { return t.Set },
	"prefix": func(t keys.Task) string { return t.Name[:strings.IndexAny(t.Name+"-", "-/")] },
	"none":   func(keys.Task) string { return "all" },
}

type survey struct {
	input
	show.Options
	format, sets, reward string
	params               []string
}

func newLandscapeCommand() *cobra.Command {
	s := survey{format: "text", sets: "suite", Options: show.Options{CohortBy: "model"}}
	cmd := &cobra.Command{
		Use:   "landscape FILE...",
		Short: "Show where the good and the bad runs of each task part",
		Long: `Pool the runs of each task, group their alike steps into blocks, and name the traps that failed runs favour and the
cores that good runs do. Runs are of one task when they share test.case.name. A task needs six runs and both outcomes.`,
		Example: "  culprit landscape traces/\n  culprit landscape --cohort prompt --format html traces/ > map.html",
		Args:    needsFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := s.check(); err != nil {
				return err
			}
			results, err := s.diagnose(cmd, paths)
			if err != nil {
				return err
			}
			runs := s.record(results)
			if s.reward != "" && len(runs) == 0 && len(results) > 0 {
				return fmt.Errorf("--reward: no run has a gen_ai.evaluation.score.value from an evaluation named %q", s.reward)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			if err := landscapeFormats[s.format](show.New(landscape.BuildAll(runs, s.Params), s.Options), out); err != nil {
				return err
			}
			if err := out.Flush(); err != nil {
				return err
			}
			return s.status()
		},
	}
	flags := cmd.Flags()
	addChoiceFlag(cmd, &s.format, "format", "what to print; review is a blind sample of blocks", namesOf(landscapeFormats))
	addChoiceFlag(cmd, &s.CohortBy, "cohort", "what to compare", namesOf(keys.Cohorts))
	addChoiceFlag(cmd, &s.sets, "sets", "how tasks form sets: by test.suite.name or else the service, by the task key up to - or /, or not at all", namesOf(taskSets))
	flags.StringVar(&s.reward, "reward", "", "take graded outcomes from the score of the evaluation of this `name`")
	flags.BoolVar(&s.Analyses, "analyses", false, "also test how far the results can be trusted")
	flags.Float64SliceVar(&s.Thresholds, "thresholds", nil, "try the early warning on the runs at these `similarities`")
	flags.StringArrayVar(&s.params, "param", nil, "set a parameter of the method, as `key=value`; see docs/landscape-method.md")
	s.addFlags(cmd)
	return cmd
}

func (s *survey) check() error {
	s.Params = landscape.DefaultParams()
	s.Params.MaxNodes = landscape.MostNodes // Unlike the Collector, a command may take a few seconds.
	if err := setParams(&s.Params, s.params); err != nil {
		return fmt.Errorf("--param: %w", err)
	}
	if err := s.Params.Validate(); err != nil {
		return fmt.Errorf("--param: %w", err)
	}
	for _, threshold := range s.Thresholds {
		tried := s.Params.Trigger
		tried.Threshold = threshold
		if err := tried.Check(); err != nil {
			return fmt.Errorf("--thresholds: %w", err)
		}
	}
	if s.Thresholds == nil {
		s.Thresholds = show.DefaultThresholds(s.Params)
	}
	return nil
}

// record returns the runs whose outcome is known.
func (s *survey) record(results []offline.Result) (records []keys.Run) {
	var runs []*run.Run
	best := map[keys.Task]float64{}
	for _, r := range results {
		outcome, known := keys.OutcomeOf(r.Verdict.Outcome)
		if s.reward != "" {
			outcome, known = r.Run.Scores[s.reward]
		}
		if !known {
			s.Unknown++
			continue
		}
		record := keys.Record(r.Run, max(0, outcome), s.CohortBy, s.Params.Actions)
		record.Task.Set = taskSets[s.sets](record.Task)
		records, runs, best[record.Task] = append(records, record), append(runs, r.Run), max(best[record.Task], outcome)
	}
	for i := range records {
		if records[i].Outcome > 0 {
			records[i].Outcome /= best[records[i].Task]
		}
	}
	s.Traces = show.NewTraces(runs)
	return records
}
