package replay

import (
	"context"
	"crypto/rand"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/run"
)

// tryAgent starts the agent, with its model and its telemetry pointed at a server of this try's own.
func (r *Replayer) tryAgent(ctx context.Context, rec *Recording, f fix.Fix) Try {
	if !r.probed && !r.allowsAll() {
		if try := r.start(ctx, rec, f, true); try.Outcome != Passed {
			return try
		}
		r.probed = true
	}
	return r.start(ctx, rec, f, false)
}

// start runs the agent once. A probe passes, and ends, at the agent's first model call. Until then the server is also
// its HTTP proxy, and lets nothing out: an agent with an endpoint of its own would otherwise run with no guard at all.
func (r *Replayer) start(ctx context.Context, rec *Recording, f fix.Fix, probe bool) Try {
	ctx, stop := context.WithTimeout(ctx, r.Timeout)
	defer stop()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return Try{Outcome: Broken, Detail: err.Error()}
	}
	// Only the agent knows the path, so no other program on this machine can spend the user's key.
	address, private := listener.Addr().String(), "/"+rand.Text()
	p, telemetry := newProxy(r, rec, f, stop), newReceiver(offline.NewPool(r.Engine))
	p.probe = probe
	mux := http.NewServeMux()
	mux.Handle("POST "+private+"/", p)
	telemetry.register(mux)
	server := &http.Server{Handler: p.only(address, mux), Protocols: new(http.Protocols), ReadHeaderTimeout: time.Minute}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = server.Serve(listener) }()

	exit := execute(ctx, r.Command, pointAt(environment(rec), address, private, probe), strings.NewReader(question(rec.Run)+"\n"))
	_ = server.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	try := &p.try
	switch {
	case try.Outcome != "":
	case !exit.started:
		try.end(Broken, "the agent could not be started: %s", exit)
	case p.requests == 0:
		const bypass = "the agent sent no model call to $OPENAI_BASE_URL or $ANTHROPIC_BASE_URL"
		try.end(Broken, bypass+", and ended with %s", exit)
		if p.turnedAway != "" {
			try.end(Broken, bypass+". It was kept from reaching %s; if that is no model, and is needed first, add it to $NO_PROXY", p.turnedAway)
		}
		if !r.allowsAll() {
			r.unguarded = bypass + ", so it is not started again"
		}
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

// only turns away the requests for any other host.
func (p *proxy) only(address string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Host == address {
			next.ServeHTTP(w, r)
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.turnedAway = r.Host
		http.Error(w, "culprit replay lets nothing out until it has seen the agent's first model call", http.StatusForbidden)
	}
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
