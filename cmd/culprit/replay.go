package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/replay"
)

type replaying struct {
	input
	replay.Replayer
	model           modelFlags
	memory          replayMemory
	format, trace   string
	notes, only     []string
	maxCalls        int
	compare, dryRun bool
}

func newReplayCommand() *cobra.Command {
	var r replaying
	cmd := &cobra.Command{
		Use:   "replay --model-url URL FILE... [-- COMMAND]",
		Short: "Try the suggested fixes on failed runs, and say which are proven",
		Long: `Try the suggested fixes on the failed and suspect runs in trace files, each beside a control with no fix.

Without a COMMAND, the blamed model call is rebuilt from the trace and no tool runs. With one, your agent is started
for each try. Its tools are real, so a reply that asks for any but a plain look-up is withheld unless you allow it.

What is sent to the model is masked. The key, if the endpoint needs one, is read from $` + keyVariable + `.
The exit status is 0 whenever the replay ran, whatever its results.`,
		Example: "  culprit replay --model-url http://localhost:8080/v1 failed.jsonl\n" +
			"  culprit replay --provider openai --allow-tool create_event --test ./check.sh failed.jsonl -- python agent.py",
		RunE: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				if args, r.Command = args[:dash], args[dash:]; len(r.Command) == 0 {
					return errors.New("name the agent's command after --")
				}
			}
			if err := cmp.Or(needsFiles(cmd, args), r.prepare(cmd), r.memory.connect()); err != nil {
				return err
			}
			defer r.Model.Close()
			recordings, err := r.recordings(cmd, args)
			if err != nil {
				return err
			}
			return cmp.Or(r.run(cmd, recordings), r.status())
		},
	}
	flags := cmd.Flags()
	r.format = "text"
	addChoiceFlag(cmd, &r.format, "format", "what to print", []string{"text", "json"})
	r.model.addFlags(flags, "the model to call instead of the recorded one")
	flags.StringVar(&r.trace, "trace", "", "replay only the run whose trace `id` begins with this")
	flags.StringArrayVar(&r.notes, "fix", nil, "a `note` of your own for the blamed call's prompt; repeat for more")
	flags.StringSliceVar(&r.only, "only", nil, "try only the fixes with these `names`")
	flags.StringVar(&r.Test, "test", "", "a shell `command` that must pass after a try; it reads the answer on standard input")
	flags.StringSliceVar(&r.Allowed, "allow-tool", nil, "the `tools` that the agent may run though they may change something; * is a wildcard")
	flags.IntVar(&r.Tries, "tries", replay.ProofTries, "tries for each fix and each control")
	flags.DurationVar(&r.Timeout, "timeout", 10*time.Minute, "how long the agent, or the test, may run in one try")
	flags.IntVar(&r.maxCalls, "max-calls", 1000, "refuse to start a replay that could make more model calls")
	flags.BoolVar(&r.compare, "compare", false, "compare untouched, hotter and the recovery note, forked at one step of every run")
	flags.BoolVar(&r.dryRun, "dry-run", false, "count the model calls, and make none")
	r.memory.addFlags(flags)
	r.addFlags(cmd)
	return cmd
}

func (r *replaying) prepare(cmd *cobra.Command) error {
	switch {
	case r.Tries < 1 || r.Tries < replay.ProofTries && !r.compare:
		return fmt.Errorf("--tries must be at least %d, or 1 with --compare", replay.ProofTries)
	case r.Timeout <= 0:
		return errors.New("--timeout must be above 0")
	case r.compare && (len(r.only) > 0 || r.memory.address != ""):
		return errors.New("--compare has its own arms, so --only and --memory-url do not apply")
	case slices.ContainsFunc(r.notes, func(note string) bool { return strings.TrimSpace(note) == "" }):
		return errors.New("--fix is empty; give the words to add to the prompt")
	}
	if len(r.Command) > 0 {
		if _, err := exec.LookPath(r.Command[0]); err != nil {
			return fmt.Errorf("the agent cannot be started: %w", err)
		}
	}
	config, err := r.model.resolve()
	if err != nil {
		return err
	}
	if r.Model, err = llm.New(config); err != nil {
		return err
	}
	r.Engine, err = r.engine(cmd.Context())
	return err
}

func (r *replaying) recordings(cmd *cobra.Command, paths []string) (recordings []*replay.Recording, err error) {
	results, err := r.diagnose(cmd, paths)
	if err != nil {
		return nil, err
	}
	var names []string
	selected := 0
	for _, result := range results {
		if !strings.HasPrefix(result.Verdict.TraceID, strings.ToLower(r.trace)) {
			continue
		}
		selected++
		rec := replay.NewRecording(result.Run, result.Verdict, r.Engine.Options())
		if rec == nil {
			continue
		}
		if r.memory.Memory != nil {
			if err := r.memory.Recall(cmd.Context(), rec); err != nil {
				return nil, err
			}
		}
		for i, note := range r.notes {
			rec.Fixes = slices.Insert(rec.Fixes, i, rec.Note(replay.CustomName(i), note))
		}
		rec.Fixes = slices.DeleteFunc(rec.Fixes, func(f fix.Fix) bool {
			names = append(names, f.Name)
			return len(r.only) > 0 && !slices.Contains(r.only, f.Name)
		})
		recordings = append(recordings, rec)
	}
	if r.trace != "" && selected == 0 {
		return nil, fmt.Errorf("no run has a trace id that begins with %q", r.trace)
	}
	if len(recordings) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "culprit: nothing to replay: no failure in %s\n", display.Count(selected, "run"))
	}
	for _, name := range r.only {
		if len(recordings) > 0 && !slices.Contains(names, name) {
			return nil, fmt.Errorf("--only %q is no fix of these runs; use any of %v", name, slices.Compact(slices.Sorted(slices.Values(names))))
		}
	}
	return recordings, nil
}

func (r *replaying) run(cmd *cobra.Command, recordings []*replay.Recording) error {
	if len(recordings) == 0 {
		return nil
	}
	cost, stderr := r.Cost(recordings), cmd.ErrOrStderr()
	if r.compare {
		cost = r.CompareCost(recordings, r.notes)
	}
	fmt.Fprintf(stderr, "replaying %s: at most %d tries and %s\n", display.Count(len(recordings), "run"), cost.Tries, display.Count(cost.Calls, "model call"))
	if r.dryRun {
		return nil
	}
	if cost.Calls > r.maxCalls {
		return fmt.Errorf("that is more than --max-calls %d; raise it, or choose with --trace or --only", r.maxCalls)
	}
	var used replay.Cost
	tokens := 0
	r.Progress = func(arm string, try replay.Try) {
		used.Tries, used.Calls, tokens = used.Tries+1, used.Calls+try.Calls, tokens+try.Tokens
		fmt.Fprintf(stderr, "[%d/%d] %s: %s\n", used.Tries, cost.Tries, display.Printable(arm), try.Outcome)
	}
	defer func() {
		fmt.Fprintf(stderr, "used %s and %s\n", display.Count(used.Calls, "model call"), display.Count(tokens, "token"))
	}()

	// The agent has a process group of its own, which the terminal's signals do not reach.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if r.compare {
		comparison, err := r.Compare(ctx, recordings, r.notes)
		if err != nil {
			return errInterrupted
		}
		return r.write(cmd.OutOrStdout(), &comparison)
	}
	for _, rec := range recordings {
		result, err := r.Prove(ctx, rec)
		if err != nil {
			return errInterrupted
		}
		if err := r.write(cmd.OutOrStdout(), &result); err != nil {
			return err
		}
		if r.memory.record {
			if err := r.memory.Record(ctx, rec, result); err != nil {
				r.complain(cmd, fmt.Errorf("trace %s was not recorded: %w", result.TraceID, err))
			}
		}
	}
	return nil
}

var errInterrupted = errors.New("the replay was interrupted")

func (r *replaying) write(stdout io.Writer, result interface{ WriteText(io.Writer) }) error {
	if r.format == "json" {
		return display.WriteJSON(stdout, result)
	}
	out := bufio.NewWriter(stdout)
	result.WriteText(out)
	return out.Flush()
}
