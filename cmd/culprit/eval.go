package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/culprit/culprit/internal/eval"
	"github.com/culprit/culprit/internal/judge"
)

type evaluation struct {
	settings
	fit, crossValidate bool
	output, floors     string
	judge              judging
}

func newEvalCommand() *cobra.Command {
	var e evaluation
	cmd := &cobra.Command{
		Use:   "eval DIR...",
		Short: "Score the verdicts on labelled traces, beside simple baselines",
		Long: `Score the verdicts on labelled traces, beside simple baselines.

Put trace files in a folder with a labels.jsonl that has one line for each run:
  {"trace_id": "5b8e…", "failed": true, "root_cause_span_ids": ["c4d2…"]}
Several sets can share a folder, as NAME.labels.jsonl beside the traces NAME.*. They are scored apart.

The exit status is 1 when a figure breaks a bound in --floors, and 2 when something could not be read.`,
		Example: "  culprit eval labelled/\n  culprit eval --fit --output weights.yaml labelled/",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name at least one folder of labelled traces")
			}
			if cmd.Flags().Changed("output") && !e.fit {
				return errors.New("--output needs --fit")
			}
			return e.judge.check()
		},
		RunE: e.run,
	}
	cmd.Flags().BoolVar(&e.crossValidate, "cross-validate", false, "score each run with weights fitted on the other tasks, not with the weights in use")
	cmd.Flags().BoolVar(&e.fit, "fit", false, "cross-validate, then fit weights on all the runs and write them to --output")
	cmd.Flags().StringVar(&e.output, "output", "weights.yaml", "the `file` that --fit writes")
	cmd.Flags().StringVar(&e.floors, "floors", "", "a YAML `file` of bounds that the figures must keep")
	e.addFlags(cmd)
	e.judge.addFlags(cmd)
	return cmd
}

func (e *evaluation) run(cmd *cobra.Command, paths []string) error {
	engine, err := e.engine(cmd.Context())
	if err != nil {
		return err
	}
	var floors eval.Floors
	if e.floors != "" {
		if floors, err = eval.ReadFloors(e.floors); err != nil {
			return err
		}
	}
	progress := newProgress(cmd.ErrOrStderr())
	sets, err := eval.Load(paths, engine, func(set string) { progress.show("reading %q", set) })
	if progress.clear(); err != nil {
		return err
	}
	scorer := eval.Scorer{Options: engine.Options()}
	if e.fit || e.crossValidate {
		if scorer.Training, err = eval.NewTraining(sets, scorer.Options); err != nil {
			return err
		}
	}
	tables := scorer.Score(sets)
	if e.judge.wanted {
		judged, err := scorer.ScoreJudge(sets, func(questions []judge.Question) error { return e.judge.ask(cmd, questions) })
		if err != nil {
			return err
		}
		if !e.judge.dryRun {
			tables = append(tables, judged)
		}
	}
	if err := eval.Write(cmd.OutOrStdout(), tables); err != nil {
		return err
	}
	if e.fit {
		if err := os.WriteFile(e.output, scorer.Training.Fit().YAML(), 0o644); err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "culprit: wrote %s; name it under weights in the processor's configuration\n", e.output)
	}
	breaches := floors.Breaches(tables)
	for _, breach := range breaches {
		complain(cmd.ErrOrStderr(), errors.New(breach))
	}
	if len(breaches) > 0 {
		return exitVerdict
	}
	return nil
}
