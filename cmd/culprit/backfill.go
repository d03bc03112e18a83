package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/culprit/culprit/internal/backfill"
	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/verdict"
)

type backfillFlags struct {
	settings
	jaeger, tempo, otlp, tenant string
	headers, otlpHeaders        []string
	service, from, to, state    string
	follow, dryRun, revise      bool
	lag, patience               time.Duration
	pageSize                    int
}

func newBackfillCommand() *cobra.Command {
	var f backfillFlags
	cmd := &cobra.Command{
		Use:   "backfill (--jaeger URL | --tempo URL) --service NAME (--otlp URL | --dry-run)",
		Short: "Add verdicts to traces that Jaeger or Tempo already holds",
		Long: `Read a service's traces from Jaeger or Tempo, and send each run's verdict, as one new span, to an OTLP/HTTP endpoint.
A run that has a verdict keeps it. After an interruption, the same command goes on where it stopped.

The exit status is 0 when every trace was read and every verdict accepted, and 2 otherwise.`,
		Example: "  culprit backfill --jaeger http://localhost:16686 --service assistant --from 7d --dry-run\n" +
			"  culprit backfill --tempo http://localhost:3200 --otlp http://localhost:4318 --service assistant --follow",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // Not repeated: it may be the token of a header that lacks its quotes.
				return errors.New("backfill takes only flags; a value with spaces needs quotes, as in --header 'Name: value'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.jaeger, "jaeger", "", "the `URL` of Jaeger's query service")
	flags.StringVar(&f.tempo, "tempo", "", "the `URL` of Tempo's query frontend")
	flags.StringVar(&f.otlp, "otlp", "", "the `URL` of the OTLP/HTTP endpoint that takes the verdicts")
	flags.StringVar(&f.service, "service", "", "the `name` of the service whose traces are read")
	flags.StringVar(&f.from, "from", "24h", "a `time` such as 2026-11-02, 2026-11-02T09:00:00Z, or 90m or 7d ago")
	flags.StringVar(&f.to, "to", "", "a `time` like --from (default now)")
	flags.BoolVar(&f.follow, "follow", false, "go on with new traces until interrupted")
	flags.DurationVar(&f.lag, "lag", time.Minute, "how far --follow stays behind the clock")
	flags.BoolVar(&f.dryRun, "dry-run", false, "list the verdicts, and send and save nothing")
	flags.BoolVar(&f.revise, "revise", false, "add a revision where the verdict differs from the stored one")
	flags.StringArrayVar(&f.headers, "header", nil, "a `header` for Jaeger or Tempo, as 'Name: value', or @file with one a line")
	flags.StringArrayVar(&f.otlpHeaders, "otlp-header", nil, "a `header` for --otlp, like --header")
	flags.StringVar(&f.tenant, "tenant", "", "the tenant's `id`, for both reading and sending")
	flags.StringVar(&f.state, "state", "", "the `file` that says how far the job came (default in the user's cache folder)")
	flags.IntVar(&f.pageSize, "page-size", 0, "how many `traces` a search asks for (default 500 for Jaeger, 1000 for Tempo)")
	flags.DurationVar(&f.patience, "retry-for", time.Minute, "how long to try a server that is not available")
	f.addFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("to", "follow")
	return cmd
}

func (f *backfillFlags) run(cmd *cobra.Command) error {
	stderr, progress := cmd.ErrOrStderr(), newProgress(cmd.ErrOrStderr())
	var mu sync.Mutex
	warn := func(err error) {
		mu.Lock()
		defer mu.Unlock()
		progress.clear()
		complain(stderr, err)
	}
	job, err := f.job(cmd.Context(), func(err error, wait time.Duration) {
		warn(fmt.Errorf("%w; trying again in %s", err, wait.Round(100*time.Millisecond)))
	})
	if err != nil {
		return err
	}
	if job.Checkpoint != nil && job.Checkpoint.Start().After(job.From) {
		fmt.Fprintln(stderr, "going on from", timestamp(job.Checkpoint.Start()))
	}
	job.OnTrouble = warn
	job.OnVerdict = func(v *verdict.Verdict) {
		progress.clear()
		fmt.Fprintf(cmd.OutOrStdout(), "%s  %-10s  %s\n", v.TraceID, v.Outcome, display.Printable(v.Summary))
	}
	job.OnProgress = func(reached time.Time, counts backfill.Counts) {
		share := min(1, reached.Sub(job.From).Seconds()/job.To.Sub(job.From).Seconds())
		progress.show("%.0f%%, at %s: %s", 100*share, timestamp(reached), f.tally(counts))
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	counts, err := job.Run(ctx)
	progress.clear()
	fmt.Fprintln(stderr, f.tally(counts))
	switch {
	case ctx.Err() != nil && !f.follow:
		return errors.New("interrupted; the same command goes on from here")
	case ctx.Err() == nil && err != nil:
		return err
	case counts.Unreadable > 0 || counts.Rejected > 0:
		return exitTrouble
	case counts.Traces == 0 && !f.follow:
		warn(fmt.Errorf("no trace of service %q from %s to %s", f.service, timestamp(job.From), timestamp(job.To)))
	}
	return nil
}

func (f *backfillFlags) job(ctx context.Context, onRetry func(error, time.Duration)) (job *backfill.Job, err error) {
	switch {
	case (f.jaeger == "") == (f.tempo == ""):
		return nil, errors.New("give one of --jaeger and --tempo")
	case f.service == "":
		return nil, errors.New("name the agent's service with --service")
	case f.otlp == "" && !f.dryRun:
		return nil, errors.New("give --otlp, the endpoint that takes the verdicts, or --dry-run")
	case f.pageSize < 0 || f.pageSize > backfill.MaxPageSize:
		return nil, fmt.Errorf("--page-size must be from 1 to %d", backfill.MaxPageSize)
	case f.lag < time.Second:
		return nil, errors.New("--lag must be at least 1s")
	}
	job = &backfill.Job{Service: f.service, PageSize: f.pageSize, Revise: f.revise, Now: time.Now}
	if f.follow {
		job.Follow = f.lag
	}
	if job.From, job.To, err = parseRange(f.from, f.to, time.Now()); err != nil {
		return nil, err
	}
	if job.Engine, err = f.engine(ctx); err != nil {
		return nil, err
	}

	name, url, tenantHeader, backend := "Jaeger", f.jaeger, backfill.JaegerTenantHeader, backfill.Jaeger
	if f.tempo != "" {
		name, url, tenantHeader, backend = "Tempo", f.tempo, backfill.TempoTenantHeader, backfill.Tempo
	}
	// Headers can choose the tenant, so they are part of what makes two jobs the same.
	identity := sha256.New()
	fmt.Fprintf(identity, "%q %q %q %t", f.service, f.path, f.processor, f.revise)
	connect := func(name, url, flag string, lines []string) (*backfill.Client, error) {
		header := http.Header{}
		if f.tenant != "" {
			lines = append(lines, tenantHeader+": "+f.tenant)
		}
		if err := addHeaders(header, lines); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		fmt.Fprintf(identity, " %q %q", url, header)
		client, err := backfill.NewClient(name, url, header)
		if err == nil {
			client.Patience, client.OnRetry = f.patience, onRetry
		}
		return client, err
	}
	client, err := connect(name, url, "--header", f.headers)
	if err != nil {
		return nil, err
	}
	if job.Backend = backend(client); f.dryRun {
		return job, nil
	}
	if client, err = connect("the OTLP endpoint", f.otlp, "--otlp-header", f.otlpHeaders); err != nil {
		return nil, err
	}
	job.Sender = backfill.NewSender(client)
	job.Checkpoint, err = f.checkpoint(fmt.Sprintf("%.8x", identity.Sum(nil)), job.From)
	return job, err
}

func (f *backfillFlags) checkpoint(job string, from time.Time) (*backfill.Checkpoint, error) {
	path := f.state
	if path == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("name a file with --state, since %w", err)
		}
		path = filepath.Join(cache, "culprit", "backfill-"+job+".json")
	}
	return backfill.OpenCheckpoint(path, job, from)
}

func (f *backfillFlags) tally(c backfill.Counts) string {
	added := display.Count(c.Added, "verdict") + " sent"
	if f.dryRun {
		added = display.Count(c.Added, "verdict") + " to send"
	}
	parts := []string{display.Count(c.Traces, "trace"), added}
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", what))
		}
	}
	add(c.Rejected, "of them rejected")
	add(c.Kept, "had one")
	add(c.Running, "still running")
	add(c.Traces-c.Added-c.Kept-c.Running-c.Unreadable, "with no agent step")
	add(c.Unreadable, "unreadable")
	return strings.Join(parts, ", ")
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
