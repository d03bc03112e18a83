package assemble

import (
	"sync"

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
	// turn is the trace as a run, kept only if it belongs to a conversation, and only until more is added.
	turn         *run.Run
	conversation conversation
	// verdict is the last one that was sent.
	verdict *verdict.Verdict
	// broken is set by a panic, after which the trace cannot be trusted.
	broken  bool
	version int
	lookout lookout
}

// summary is what the buffer knows of a reading.
type summary struct {
	// version orders summaries, which concurrent requests may report out of order.
	version      int
	size         int
	hasRoot      bool
	conversation conversation
}

// read adds what a visit brought to its entry's trace, and notes in the visit what came of it.
func (a *Assembler) read(v *visit) {
	r, k, added := &v.entry.reading, v.entry.key, false
	r.mu.Lock()
	defer r.mu.Unlock()
	a.guard(v.entry, func() {
		if r.trace == nil {
			r.trace = a.Reader.NewTrace(k.trace)
		}
		a.watch(v)
		for _, spans := range [][]dialect.Span{v.passed, v.spans} {
			for _, span := range spans {
				added = r.trace.AddSpan(span) || added
			}
		}
		r.trace.OnStep = nil // It would keep an old snapshot of traps alive.
		for _, record := range v.logs {
			added = r.trace.AddLog(record) || added
		}
		if added {
			r.turn = nil
		}
		// The next turn may be diagnosed before this one, and must find it under its conversation.
		if r.conversation.id == "" && r.trace.HasThread() && r.trace.HasRoot() {
			r.build(k)
		}
	})
	v.added, v.summary = added || r.broken, r.summarize()
}

// snapshot is the run as it stands, with what its verdict needs from the trace.
type snapshot struct {
	run      *run.Run
	parent   verdict.Parent
	previous *verdict.Verdict
	size     int
}

// snapshot has no run when there is nothing to diagnose.
func (a *Assembler) snapshot(e *entry) (s snapshot) {
	r := &e.reading
	r.mu.Lock()
	defer r.mu.Unlock()
	a.guard(e, func() {
		built := r.build(e.key)
		if built == nil {
			return
		}
		previous := r.verdict
		if recorded := r.trace.Recorded(); recorded != nil && (previous == nil || recorded.Revision > previous.Revision) {
			previous = recorded
		}
		s = snapshot{run: built, parent: r.trace.Parent(built.SpanID), previous: previous, size: r.trace.Size() + stepBytes*len(built.Steps)}
	})
	return s
}

// conclude notes the verdict that was sent, if any.
func (r *reading) conclude(sent *verdict.Verdict) summary {
	r.mu.Lock()
	defer r.mu.Unlock()
	if sent != nil {
		r.verdict = sent
	}
	return r.summarize()
}

// asTurn is the run as it stands, for another turn's diagnosis. It may be nil.
func (a *Assembler) asTurn(e *entry) (turn *run.Run) {
	e.reading.mu.Lock()
	defer e.reading.mu.Unlock()
	a.guard(e, func() { turn = e.reading.build(e.key) })
	return turn
}

func (r *reading) build(k key) *run.Run {
	if r.turn != nil {
		return r.turn
	}
	built := r.trace.Run()
	if r.conversation = conversationOf(k.tenant, built); r.conversation.id != "" {
		r.turn = built
	}
	return built
}

// guard runs work on a reading that is locked, unless an earlier panic has broken it.
func (a *Assembler) guard(e *entry, work func()) {
	if r := &e.reading; !r.broken && !a.survive(e.key.trace, work) {
		r.broken, r.trace, r.turn = true, nil, nil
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
	return summary{version: r.version, size: size, hasRoot: r.trace.HasRoot(), conversation: r.conversation}
}
