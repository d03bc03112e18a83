package dialect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Limits on what is read of one trace. What lies past them is named in the verdict.
const (
	maxSteps        = 10_000
	maxValueBytes   = 16 << 20
	maxContentBytes = 64 << 20
)

// Rough sizes of what a trace keeps, for the byte budget.
const (
	traceBytes    = 800
	spanBytes     = 64
	recordBytes   = 136
	settingBytes  = 120
	stepBytes     = 360
	documentBytes = 64
	loggedBytes   = 32
	plainBytes    = 48
)

// Trace is the compact form of the spans and log records of one trace: each is read as it arrives, and nothing of
// its batch is kept. The order of arrival does not matter. A Trace is not safe for concurrent use.
type Trace struct {
	// OnStep, if set, is shown each step as its span is read.
	OnStep func(*run.Step)

	reader   *Reader
	id       run.TraceID
	store    payload.Store
	records  []*record
	plain    []plainSpan
	dialects dialectSet
	logs     map[run.SpanID]*logged
	history  keptHistory
	signals  []run.Signal
	scores   map[string]float64
	// seen tells repeats by a hash of more than the id, since ids can be empty or shared.
	seen map[uint64]struct{}
	// arrived is true for the spans that are here, and false for the parents that they wait for.
	arrived  map[run.SpanID]bool
	waiting  int
	settings []*setting
	recorded *verdict.Verdict
	skipped  []string
	// session is the first conversation named by one of the application's inner spans.
	session mention
	// stamp is an error that was copied to spans which did not fail.
	stamp *run.Text

	hasRoot, hasRemoteRoot, hasAgent bool
	hasConversation                  bool
	steps, size                      int
}

// record is one span that bears on the run.
type record struct {
	id, parent run.SpanID
	isRoot     bool // it has no parent in this process
	paused     bool
	namesTool  bool
	kind
	start, end pcommon.Timestamp
	*setting

	name    string
	failure *run.Error

	step       *run.Step
	responseID string
	// loop is the last call's input, where the span covers a loop and its reply holds the messages.
	loop *run.History
	// What was asked of, and answered by, a span that may be the run's own.
	question, answer *run.Text
	offered          *run.Toolset
}

// plainSpan is one of the application's own spans. It may be named after a tool.
type plainSpan struct {
	id         run.SpanID
	start, end pcommon.Timestamp
	name       string
}

// NewTrace returns an empty trace.
func (r *Reader) NewTrace(id pcommon.TraceID) *Trace {
	return &Trace{
		reader: r, id: run.TraceID(id), store: payload.Store{Common: &r.common},
		seen: map[uint64]struct{}{}, arrived: map[run.SpanID]bool{}, size: traceBytes,
	}
}

// Size is about how many bytes the trace holds.
func (t *Trace) Size() int { return t.size + t.store.Size() }

// HasAgent reports whether an agent span has arrived.
func (t *Trace) HasAgent() bool { return t.hasAgent }

// HasThread reports whether a span has named a conversation, or a response from which a turn can go on.
func (t *Trace) HasThread() bool { return t.hasConversation || t.history.last.id != "" }

// HasRoot reports whether the root has arrived. A span with a remote parent is the root if no span waits for a parent.
func (t *Trace) HasRoot() bool { return t.hasRoot || (t.hasRemoteRoot && t.waiting == 0) }

// Recorded returns the newest verdict that the spans already carry, or nil.
func (t *Trace) Recorded() *verdict.Verdict { return t.recorded }

// Parent returns what a child of the given span copies from it.
func (t *Trace) Parent(id run.SpanID) verdict.Parent {
	for _, rec := range t.records {
		if rec.id == id {
			return rec.origin
		}
	}
	return verdict.Parent{Resource: pcommon.NewResource()}
}

// AddSpan takes in a span. It reports false for a repeat.
func (t *Trace) AddSpan(s Span) bool {
	span := s.Span
	if verdict.IsOn(span) {
		if v := verdict.FromSpan(s.Resource.Resource(), span); t.recorded == nil || v.Revision > t.recorded.Revision {
			t.recorded = &v
		}
	}
	id := span.SpanID()
	if !t.isNew(xxh3.HashSeed(id[:], xxh3.HashStringSeed(span.Name(), uint64(span.StartTimestamp())))) {
		return false
	}
	if verdict.IsAdded(span) || verdict.IsWarning(span) {
		return true
	}
	rec := record{
		id: run.SpanID(id), parent: run.SpanID(span.ParentSpanID()), kind: t.reader.kindOf(s),
		start: span.StartTimestamp(), end: max(span.StartTimestamp(), span.EndTimestamp()),
	}
	rec.isRoot = rec.parent.IsZero() || hasRemoteParent(span)
	t.place(&rec)
	t.addSignals(s)
	t.hasAgent = t.hasAgent || rec.role > roleDetail
	if rec.isRoot || ((rec.role > roleDetail || span.Status().Code() == ptrace.StatusCodeError) && !t.isFull()) {
		t.read(new(rec), s)
	} else if rec.role == roleNone && (span.Kind() <= ptrace.SpanKindInternal || rec.guessed) && !t.isFull() {
		t.plain, t.size = append(t.plain, plainSpan{rec.id, rec.start, rec.end, t.store.Name(span.Name())}), t.size+plainBytes
	}
	if rec.role == roleNone && !rec.isRoot && span.Kind() != ptrace.SpanKindClient {
		t.noteSession(span)
	}
	return true
}

// noteSession finds the conversation on a handler's span, which has a server's or a gateway's above it.
func (t *Trace) noteSession(span ptrace.Span) {
	id := cmp.Or(get(span.Attributes(), "gen_ai.conversation.id"), get(span.Attributes(), "session.id"))
	if named := (mention{span.StartTimestamp(), id}); id != "" && !payload.IsKeptResponse(id) && (t.session.id == "" || named.before(t.session)) {
		t.session, t.hasConversation = mention{named.at, t.store.Name(id)}, true
	}
}

func (t *Trace) isNew(identity uint64) bool {
	if _, repeat := t.seen[identity]; repeat {
		return false
	}
	t.seen[identity] = struct{}{}
	t.size += spanBytes
	return true
}

// place keeps count of the parents that have not arrived.
func (t *Trace) place(rec *record) {
	if arrived, known := t.arrived[rec.id]; known && !arrived {
		t.waiting--
	}
	t.arrived[rec.id] = true
	if _, known := t.arrived[rec.parent]; !known && !rec.isRoot {
		t.arrived[rec.parent] = false
		t.waiting++
	}
	t.hasRoot = t.hasRoot || rec.parent.IsZero()
	t.hasRemoteRoot = t.hasRemoteRoot || rec.isRoot
}

func (t *Trace) isFull() bool {
	switch {
	case t.steps >= maxSteps:
		t.skip(fmt.Sprintf("steps past the first %d", maxSteps))
	case t.store.Size() >= maxContentBytes:
		t.skip(fmt.Sprintf("steps past the first %d MiB of distinct content", maxContentBytes>>20))
	default:
		return false
	}
	return true
}

func (t *Trace) skip(what string) {
	if !slices.Contains(t.skipped, what) {
		t.skipped = append(t.skipped, what)
	}
}

func (t *Trace) read(rec *record, s Span) {
	span := s.Span
	f := newFields(t.reader, span)
	defer f.release()
	f.add(span.Attributes())
	f.addEvents(span, rec.role)
	if rec.role > roleDetail && (rec.guessed || (rec.role.isStep() && !f.has(fieldInput) && !f.has(fieldArguments) && len(f.lists[listInput]) == 0)) {
		f.guess(span)
	}
	for i := range t.reader.dialects {
		d := &t.reader.dialects[i]
		if d.adjust != nil {
			d.adjust(f, s)
		}
		if d.scope != "" && strings.HasPrefix(s.Scope.Scope().Name(), d.scope) {
			f.dialects = 1 << i // It may borrow others' keys, but not their settings.
		}
	}
	if rec.role.isStep() {
		t.dialects |= f.dialects
	}
	if f.oversize {
		t.skip(fmt.Sprintf("attributes over %d MiB", maxValueBytes>>20))
	}

	rec.name, rec.setting = t.store.Name(span.Name()), t.setting(s, f)
	t.hasConversation = t.hasConversation || rec.conversation != ""
	t.history.goesOnFrom(mention{rec.start, t.store.Name(f.previousResponse())})
	t.addListedEvaluations(f, rec.id)
	rec.failure, rec.paused = t.failure(span, f)
	t.records, t.size = append(t.records, rec), t.size+recordBytes
	switch {
	case rec.role.isStep():
		t.steps, t.size = t.steps+1, t.size+stepBytes
		t.readStep(rec, f, span)
		if t.OnStep != nil {
			t.OnStep(rec.step)
		}
	case rec.role == roleAgent || (rec.role == roleContainer && rec.isRoot):
		t.readEnds(rec, f)
	}
}

// readEnds reads the question and the answer. Inner containers repeat the whole state, so they are not read.
func (t *Trace) readEnds(rec *record, f *fields) {
	if raw, ok := f.text(fieldTools); ok && rec.role == roleAgent {
		rec.offered = t.store.Tools(raw)
	}
	if raw, ok := f.text(fieldInput); ok {
		if last := t.store.Request(raw).History; last != nil && last.Message.Role == run.RoleUser {
			rec.question = last.Message.Text
		}
	}
	if raw, ok := f.text(fieldOutput); ok {
		if reply := t.store.Reply(raw); reply.Message != nil && !reply.Guessed && len(reply.Message.Calls) == 0 &&
			!rec.onlyReportsFailure(reply.Message.Text) {
			rec.answer = reply.Message.Text
		}
	}
}
