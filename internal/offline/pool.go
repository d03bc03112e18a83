// Package offline diagnoses traces that are all at hand, as in files. It is to the command what the buffer of open
// traces is to the processor, with no clock: a trace is complete when the input ends.
package offline

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Pool gathers spans and log records by trace.
type Pool struct {
	engine *engine.Engine
	byID   map[pcommon.TraceID]*dialect.Trace
	traces []*dialect.Trace
	before []*run.Run
	// Spans wait until there are enough traces' worth to read on all cores.
	unread      map[*dialect.Trace][]dialect.Span
	unreadBytes int
}

const maxUnreadBytes = 4 << 20

// Result is a run and the verdict on it.
type Result struct {
	Run     *run.Run
	Verdict verdict.Verdict
	// Recorded is set when the spans already carry this very verdict.
	Recorded bool
	// Err is set, and Verdict is not, when the diagnosis itself failed.
	Err    error
	trace  *dialect.Trace
	engine *engine.Engine
}

// NewPool returns an empty pool.
func NewPool(e *engine.Engine) *Pool {
	return &Pool{engine: e, byID: map[pcommon.TraceID]*dialect.Trace{}, unread: map[*dialect.Trace][]dialect.Span{}}
}

func (p *Pool) trace(id pcommon.TraceID) *dialect.Trace {
	trace := p.byID[id]
	if trace == nil {
		trace = p.engine.Reader().NewTrace(id)
		p.byID[id], p.traces = trace, append(p.traces, trace)
	}
	return trace
}

// AddTraces takes in spans, which must not change before Runs or Diagnose returns.
func (p *Pool) AddTraces(traces ptrace.Traces) {
	for span := range dialect.Spans(traces) {
		trace := p.trace(span.Span.TraceID())
		p.unread[trace] = append(p.unread[trace], span)
	}
	if p.unreadBytes += new(ptrace.ProtoMarshaler).TracesSize(traces); p.unreadBytes >= maxUnreadBytes {
		p.readSpans()
	}
}

func (p *Pool) readSpans() {
	traces := slices.Collect(maps.Keys(p.unread))
	onAllCores(len(traces), func(i int) {
		for _, span := range p.unread[traces[i]] {
			traces[i].AddSpan(span)
		}
	})
	clear(p.unread)
	p.unreadBytes = 0
}

// AddLogs reads the log records that hold content or outcomes.
func (p *Pool) AddLogs(logs plog.Logs) {
	for record := range dialect.LogRecords(logs) {
		if p.engine.Reader().WantsLog(record) {
			p.trace(record.TraceID()).AddLog(record)
		}
	}
}

// Continue names runs that are not in the pool but may be earlier turns of those that are.
func (p *Pool) Continue(before []*run.Run) { p.before = before }

// Traces is the number of traces seen, with or without an agent.
func (p *Pool) Traces() int { return len(p.traces) }

// Runs returns the runs in the order in which their traces first appeared, each joined to its earlier turns.
// They are not yet diagnosed.
func (p *Pool) Runs() []Result {
	p.readSpans()
	results := make([]Result, len(p.traces))
	onAllCores(len(results), func(i int) { results[i] = Result{Run: p.traces[i].Run(), trace: p.traces[i], engine: p.engine} })
	results = slices.DeleteFunc(results, func(r Result) bool { return r.Run == nil })

	p.followConversations(results)
	p.followChains(results)
	return results
}

func (p *Pool) followConversations(results []Result) {
	conversations := map[[2]string][]*run.Run{}
	for _, result := range results {
		if r := result.Run; r.Conversation != "" {
			key := [2]string{r.Service, r.Conversation}
			conversations[key] = append(conversations[key], r)
		}
	}
	for _, r := range p.before {
		if key := [2]string{r.Service, r.Conversation}; conversations[key] != nil && p.byID[pcommon.TraceID(r.TraceID)] == nil {
			conversations[key] = append(conversations[key], r)
		}
	}
	byStart := func(a, b *run.Run) int { return a.Start.Compare(b.Start) }
	for _, turns := range conversations {
		slices.SortStableFunc(turns, byStart)
	}
	for i, result := range results {
		if r := result.Run; r.Conversation != "" {
			turns := conversations[[2]string{r.Service, r.Conversation}]
			earlier, _ := slices.BinarySearchFunc(turns, r, byStart)
			results[i].Run = r.Following(turns[max(0, earlier-run.MaxEarlierTurns):earlier])
		}
	}
}

// followChains joins the turns that name no conversation, but the response before them.
func (p *Pool) followChains(results []Result) {
	threads := map[[2]string][]*run.Run{}
	add := func(r *run.Run) {
		if r.Conversation == "" && r.Response != "" {
			threads[[2]string{r.Service, r.Response}] = []*run.Run{r}
		}
	}
	for _, r := range p.before {
		add(r)
	}
	for _, result := range results {
		add(result.Run)
	}
	for i, result := range results {
		if r := result.Run; r.Conversation == "" && r.Previous != "" {
			results[i].Run = r.Following(r.Chain(func(thread string) []*run.Run { return threads[[2]string{r.Service, thread}] }))
		}
	}
}

// Diagnose returns Runs with their verdicts.
func (p *Pool) Diagnose() []Result {
	results := p.Runs()
	onAllCores(len(results), func(i int) {
		r := &results[i]
		defer func() {
			if cause := recover(); cause != nil {
				r.Err = fmt.Errorf("trace %s: the diagnosis failed, which is a fault of Culprit's: %v", r.Run.TraceID, cause)
			}
		}()
		r.Reconsider(r.trace.Recorded().Opinion())
	})
	return results
}

// Reconsider diagnoses the run with a judge's opinion, which may be nil.
func (r *Result) Reconsider(opinion *run.Opinion) {
	r.Run = r.Run.With(opinion)
	v, changed := r.engine.Diagnose(r.Run).After(r.trace.Recorded())
	r.Verdict, r.Recorded = v, !changed
}

// Finished is the result as the memory takes it. It costs a second diagnosis, which spares all other results the detail.
func (r *Result) Finished() exchange.Finished {
	_, detail := r.engine.Examine(r.Run)
	return exchange.NewFinished("", r.Run, r.Verdict, detail)
}

// onAllCores hands a panic to the caller's goroutine, where a server can survive it.
func onAllCores(n int, work func(i int)) {
	var next atomic.Int64
	var failure atomic.Pointer[string]
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}
