package replay

import (
	"cmp"
	"context"
	"crypto/rand"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/pool"
	"github.com/culprit/culprit/internal/run"
)

// tryAgent starts the agent once, with its model and its telemetry pointed at a server of this try's own.
func (r *Replayer) tryAgent(ctx context.Context, rec *Recording, f fix.Fix) Try {
	ctx, stop := context.WithTimeout(ctx, r.Timeout)
	defer stop()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return Try{Outcome: Broken, Detail: err.Error()}
	}
	// Only the agent knows the path, so no other program on this machine can spend the user's key.
	origin, private := "http://"+listener.Addr().String(), "/"+rand.Text()
	p, telemetry := newProxy(r, rec, f, stop), newReceiver(pool.New(r.Engine))
	mux := http.NewServeMux()
	mux.Handle("POST "+private+"/", p)
	telemetry.register(mux)
	server := &http.Server{Handler: mux, Protocols: new(http.Protocols), ReadHeaderTimeout: time.Minute}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = server.Serve(listener) }()

	exit := execute(ctx, r.Command, pointAt(environment(rec), origin, origin+private), strings.NewReader(question(rec.Run)+"\n"))
	_ = server.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	try := &p.try
	switch {
	case try.Outcome != "":
	case !exit.started:
		try.end(Broken, "the agent could not be started: %s", exit)
	case p.requests == 0:
		try.end(Broken, "the agent sent no model call to $OPENAI_BASE_URL or $ANTHROPIC_BASE_URL, and ended with %s", exit)
	case p.replies == 0:
		try.end(Broken, "the agent ended before step %d, with %s", f.At.Number, exit)
	default:
		p.conclude(telemetry.runs())
		if exit.status != 0 && (try.Outcome == Passed || try.Outcome == EndedEarly || try.Outcome == Inconclusive) {
			try.end(NewProblem, "the agent ended with %s", exit)
		}
	}
	return *try
}

// conclude judges the agent's own traces, from the live call that is as far from their end as the fork.
func (p *proxy) conclude(runs []*run.Run) {
	runs = slices.DeleteFunc(runs, func(r *run.Run) bool { return r.Last(run.ModelCall) == nil })
	slices.SortStableFunc(runs, func(a, b *run.Run) int { return b.Start.Compare(a.Start) })
	live := p.replies
	for i, r := range runs {
		from := 1
		for _, step := range slices.Backward(r.Steps) {
			if step.Kind == run.ModelCall && live > 0 && (step.Output != nil || step.Calls != nil) {
				from, live = step.Number, live-1
			}
		}
		r.Ended = true // Its process has.
		if i == 0 {
			p.rec.assess(&p.try, r, from, p.fix, "")
		} else {
			var earlier Try
			if p.rec.assess(&earlier, r, from, p.fix, "the conversation went on"); earlier.Outcome == Recurred {
				p.try.end(Recurred, "%s", earlier.Detail)
			}
		}
		if live == 0 {
			return
		}
	}
	// Only its traces can show that a tool failed, so without them nothing is proven.
	const blind = "the agent's spans, with their messages, did not all reach $OTEL_EXPORTER_OTLP_ENDPOINT"
	if p.try.Outcome == Recurred {
		return
	}
	if !p.draft.finished {
		p.draft.conclude(&p.try, blind)
	} else if p.draft.conclude(&p.try, ""); p.try.Outcome == Passed {
		p.try.end(EndedEarly, blind)
	}
}

func question(r *run.Run) string {
	for _, step := range r.Steps {
		if step.Kind == run.UserTurn {
			return step.Output.String()
		}
	}
	return ""
}

// environment is the user's without Culprit's own keys, and says which run is being replayed.
func environment(rec *Recording) []string {
	const longestTask = 4 << 10
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "CULPRIT_") })
	task := strings.ReplaceAll(rec.Run.Task[:min(len(rec.Run.Task), longestTask)], "\x00", "")
	return append(env, "CULPRIT_TRACE_ID="+rec.Run.TraceID.String(), "CULPRIT_TASK="+task)
}

// pointAt also replaces the providers' keys, so that an agent which ignores the base URL fails instead of running unguarded.
func pointAt(env []string, otlp, model string) []string {
	env = slices.DeleteFunc(env, func(entry string) bool {
		return strings.HasPrefix(entry, "OTEL_EXPORTER_OTLP_") || strings.HasPrefix(entry, "ANTHROPIC_AUTH_TOKEN=")
	})
	direct := strings.TrimPrefix(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"))+",127.0.0.1", ",")
	return append(env,
		"OPENAI_BASE_URL="+model+"/v1", "OPENAI_API_BASE="+model+"/v1", "ANTHROPIC_BASE_URL="+model,
		"OPENAI_API_KEY=replay", "ANTHROPIC_API_KEY=replay", "no_proxy="+direct, "NO_PROXY="+direct,
		"OTEL_EXPORTER_OTLP_ENDPOINT="+otlp, "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf", "OTEL_EXPORTER_OTLP_INSECURE=true",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+otlp+"/v1/traces", "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT="+otlp+"/v1/logs",
		"OTEL_TRACES_SAMPLER=always_on", "OTEL_BSP_SCHEDULE_DELAY=100", "OTEL_BLRP_SCHEDULE_DELAY=100",
	)
}
