package assemble

import (
	"sync"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// stepBytes is about what a step of a built run takes, beside the text that it shares with its trace.
const stepBytes = 384

// reading is what has been read of one trace. Parsing is slow, so it has a lock of its own,
// which is never taken together with the buffer's.
type reading struct {
	mu    sync.Mutex
	trace *dialect.Trace
	// built is the trace as a run, until more is added.
	built *run.Run
	// turn is the latest run that was built, if it belongs to a conversation.
	turn      *run.Run
	everBuilt bool
	// verdict is the last one that was sent.
	verdict *verdict.Verdict
	// broken is set by a panic, after which the trace cannot be trusted.
	broken  bool
	version int
}

// summary is what the buffer knows of a reading.
type summary struct {
	// version orders summaries, which concurrent requests may report out of order.
	version int
	size    int
	hasRoot bool
	turn    *run.Run
}

// add reads what a request brought, and reports whether any of it was new.
func (r *reading) add(a *Assembler, id pcommon.TraceID, v *visit) (added bool, after summary) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.guard(a, id, func() {
		if r.trace == nil {
			r.trace = a.Reader.NewTrace(id)
		}
		for _, spans := range [][]dialect.Span{v.passed, v.spans} {
			for _, span := range spans {
				added = r.trace.AddSpan(span) || added
			}
		}
		for _, record := range v.logs {
			added = r.trace.AddLog(record) || added
		}
		if added {
			r.built = nil
		}
		// The next turn may be diagnosed before this one, and must find it. The root mostly comes last,
		// so the diagnosis can use the same run.
		if !r.everBuilt && r.trace.HasRoot() && r.trace.HasAgent() {
			r.build()
		}
	})
	return added || r.broken, r.summarize()
}

// snapshot is the run as it stands, with what its verdict needs from the trace.
type snapshot struct {
	run      *run.Run
	parent   verdict.Parent
	previous *verdict.Verdict
}

// snapshot has no run when there is nothing to diagnose.
func (r *reading) snapshot(a *Assembler, id pcommon.TraceID) (s snapshot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.guard(a, id, func() {
		if r.built == nil {
			r.build()
		}
		if r.built == nil {
			return
		}
		previous := r.verdict
		if recorded := r.trace.Recorded(); recorded != nil && (previous == nil || recorded.Revision > previous.Revision) {
			previous = recorded
		}
		s = snapshot{run: r.built, parent: r.trace.Parent(r.built.SpanID), previous: previous}
	})
	return s
}

// conclude notes the verdict that was sent, if any, and lets go of the run.
func (r *reading) conclude(sent *verdict.Verdict) summary {
	r.mu.Lock()
	defer r.mu.Unlock()
	if sent != nil {
		r.verdict = sent
	}
	r.built = nil
	return r.summarize()
}

func (r *reading) build() {
	r.built, r.everBuilt = r.trace.Run(), true
	if r.built != nil && r.built.Conversation != "" {
		r.turn = r.built
	}
}

func (r *reading) guard(a *Assembler, id pcommon.TraceID, work func()) {
	if !r.broken && !a.survive(id, work) {
		r.broken, r.trace, r.built, r.turn = true, nil, nil, nil
	}
}

func (r *reading) summarize() summary {
	r.version++
	if r.broken {
		// No verdict will come, so its spans need not wait for a root.
		return summary{version: r.version, hasRoot: true}
	}
	size := r.trace.Size() + deliver.VerdictSize(r.verdict)
	if r.turn != nil {
		size += stepBytes * len(r.turn.Steps)
	}
	return summary{version: r.version, size: size, hasRoot: r.trace.HasRoot(), turn: r.turn}
}
