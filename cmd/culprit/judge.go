package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/judge"
	"github.com/culprit/culprit/internal/judge/model"
	"github.com/culprit/culprit/internal/judge/queue"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/run"
)

// judging is the judge of a command. Only --judge switches it on: one that --config names is not called.
type judging struct {
	wanted, dryRun bool
	maxCalls       int
	endpoint       modelFlags
	params         []string
	config         model.Config
	concurrency    int
	// flags are those that mean nothing without --judge.
	flags *pflag.FlagSet
}

func (j *judging) addFlags(cmd *cobra.Command) {
	j.config, j.flags = model.DefaultConfig(), pflag.NewFlagSet("judge", pflag.ContinueOnError)
	j.endpoint.addFlags(j.flags, "the `name` of the model that judges")
	j.flags.IntVar(&j.maxCalls, "max-calls", 1000, "refuse to start if the judge would be asked about more runs")
	j.flags.BoolVar(&j.dryRun, "dry-run", false, "show on standard error what the judge would be sent, and send nothing")
	j.flags.StringArrayVar(&j.params, "judge-param", nil, "set the judge's temperature, max_transcript_bytes, max_output_tokens or concurrency, as `key=value`")
	cmd.Flags().BoolVar(&j.wanted, "judge", false, "send a masked transcript of each failed or suspect run of low confidence to a model, for a second opinion")
	cmd.Flags().AddFlagSet(j.flags)
}

// check refuses bad flags before any file is read.
func (j *judging) check() (err error) {
	if !j.wanted {
		j.flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				err = fmt.Errorf("--%s needs --judge", flag.Name)
			}
		})
		return err
	}
	if err := j.readParams(); err != nil || j.dryRun {
		return err
	}
	if j.config.LLM, err = j.endpoint.resolve(); err != nil {
		return err
	}
	return inFlags(j.config.Validate())
}

// readParams takes the extension's keys, as far as they apply to a command.
func (j *judging) readParams() error {
	params := struct {
		Model       model.Params `mapstructure:",squash"`
		Concurrency int          `mapstructure:"concurrency"`
	}{j.config.Params, queue.DefaultLimits().Concurrency}
	err := setParams(&params, j.params)
	if err == nil {
		err = params.Model.Validate()
	}
	if err == nil && params.Concurrency < 1 {
		err = errors.New("concurrency must be at least 1")
	}
	if err != nil {
		return fmt.Errorf("--judge-param: %w", err)
	}
	j.config.Params, j.concurrency = params.Model, params.Concurrency
	return nil
}

// revise has the judge look at the results that want it. Where it fails, the rules' verdicts stand.
func (j *judging) revise(cmd *cobra.Command, results []offline.Result) error {
	if !j.wanted {
		return nil
	}
	var questions []judge.Question
	for i := range results {
		if r := &results[i]; judge.Wanted(&r.Verdict) {
			questions = append(questions, judge.Question{Run: r.Run, Verdict: r.Verdict, Answer: func(opinion *run.Opinion) bool {
				r.Reconsider(opinion)
				return true
			}})
		}
	}
	err := j.ask(cmd, questions)
	if errors.Is(err, errJudgeDown) {
		complain(cmd.ErrOrStderr(), err)
		return nil
	}
	return err
}

// mostFailures in a row mean that the endpoint is at fault, not a run.
const mostFailures = 3

var errJudgeDown = fmt.Errorf("gave up on the judge after %d failed calls in a row", mostFailures)

func (j *judging) ask(cmd *cobra.Command, questions []judge.Question) error {
	stderr := cmd.ErrOrStderr()
	if j.dryRun {
		j.show(stderr, questions)
		return nil
	}
	if len(questions) > j.maxCalls {
		return fmt.Errorf("the judge would be asked about %s; raise --max-calls to allow that", display.Count(len(questions), "run"))
	}
	m, err := model.New(j.config)
	if err != nil {
		return err
	}
	defer m.Close()
	fmt.Fprintf(stderr, "culprit: asking the judge about %s of low confidence\n", display.Count(len(questions), "run"))

	h := hearing{model: m, progress: newProgress(stderr), total: len(questions)}
	calls, ctx := errgroup.WithContext(cmd.Context())
	calls.SetLimit(j.concurrency)
	for i := range questions {
		calls.Go(func() error { return h.hear(ctx, &questions[i]) })
	}
	err = calls.Wait()
	if h.progress.clear(); h.total > 0 {
		fmt.Fprintf(stderr, "culprit: the judge decided %d of %d, with %s\n", h.answered, h.total, display.Count(h.tokens, "token"))
	}
	return err
}

func (j *judging) show(out io.Writer, questions []judge.Question) {
	calls := 0
	for _, q := range questions {
		transcript, err := judge.NewTranscript(q.Run, &q.Verdict, j.config.Params.MaxTranscriptBytes)
		if err != nil {
			continue
		}
		if calls++; calls == 1 {
			fmt.Fprintf(out, "Instructions:\n%s\n\n", judge.Instructions)
		}
		fmt.Fprintf(out, "Trace %s:\n", q.Run.TraceID)
		for line := range strings.SplitSeq(transcript.Text+"\n", "\n") {
			fmt.Fprintln(out, display.Printable(line))
		}
	}
	fmt.Fprintf(out, "culprit: the judge would be asked about %s; nothing was sent\n", display.Count(calls, "run"))
}

// hearing is the calls of one command.
type hearing struct {
	model *model.Model
	total int

	mu                               sync.Mutex
	progress                         *progress
	done, answered, tokens, failures int
}

func (h *hearing) hear(ctx context.Context, q *judge.Question) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var (
		opinion *run.Opinion
		usage   llm.Usage
	)
	transcript, err := h.model.Transcript(q.Run, &q.Verdict)
	if err == nil {
		opinion, usage, err = h.model.Ask(ctx, transcript)
	}
	if errors.Is(err, context.Canceled) {
		return err
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	h.done, h.tokens = h.done+1, h.tokens+usage.Total()
	if err != nil {
		h.progress.clear()
		complain(h.progress.out, fmt.Errorf("trace %s keeps the rules' verdict: %w", q.Run.TraceID, err))
	} else if q.Answer(opinion) {
		h.answered++
	}
	h.progress.show("judging: %d of %d", h.done, h.total)
	if !errors.As(err, new(*llm.Error)) {
		h.failures = 0
	} else if h.failures++; h.failures == mostFailures {
		return errJudgeDown
	}
	return nil
}
