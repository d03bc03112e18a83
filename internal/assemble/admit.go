package assemble

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/verdict"
)

// A request waits for room only briefly, and only so many do: each keeps its whole batch in memory meanwhile.
const (
	roomWait   = 2 * time.Second
	maxWaiters = 64
)

// ErrFull pushes a batch back. It is not permanent, so receivers tell the sender to try again.
var ErrFull = errors.New("root_cause: the buffer is full of runs that the next consumer has not taken yet; " +
	"send again later, or raise max_buffer_mib")

// visit is one trace's part of one request. Between admit and commit the request works on it without
// the buffer's lock, and the entry is not forgotten.
type visit struct {
	trace pcommon.TraceID
	spans []dialect.Span
	logs  []plog.LogRecord

	// These are set on admission.
	entry *entry
	// passed are roots and errors of the trace that went by before it opened.
	passed []dialect.Span
	// journaled is set in hold mode until the run is released, and hold if it has an agent span too.
	journaled, hold bool

	// These are set by the request.
	held    held
	added   bool
	summary summary
	// cut is set when the journal says that the run had been released early.
	cut Cut
}

// arrival is a batch of spans, with what could be worked out before taking the lock.
type arrival struct {
	tenant deliver.Tenant
	traces ptrace.Traces
	// agents are the traces that have an agent span in the batch.
	agents map[pcommon.TraceID]bool
	// notable are copies of the roots and errors of the other traces.
	notable []passedSpan
	// grace is set when another of our processors, earlier in the pipeline, has passed the batch ahead of its verdicts.
	grace time.Duration
}

// admit returns a visit for each trace of the batch that we follow. A batch with none never waits.
func (b *buffer) admit(ctx context.Context, in *arrival) ([]*visit, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	visits, tooLate := b.match(in)
	if len(visits) > 0 && !b.hasRoom(in.tenant) {
		if !b.waitForRoom(ctx, in.tenant) {
			return nil, ErrFull
		}
		visits, tooLate = b.match(in)
	}
	if tooLate > 0 {
		b.monitor.TooLate(tooLate)
	}
	b.grace = max(b.grace, in.grace)
	for _, v := range visits {
		if b.grace == 0 && b.entries[key{in.tenant, v.trace}] != nil && slices.ContainsFunc(v.spans, isVerdictSpan) {
			b.grace = b.timing.grace()
		}
		e := b.enter(in.tenant, v)
		e.hasAgent = e.hasAgent || in.agents[v.trace]
		v.hold = v.journaled && e.hasAgent
	}
	for _, span := range in.notable {
		k := key{in.tenant, span.Span.Span.TraceID()}
		if b.entries[k] == nil && b.passed.add(k, span) {
			b.monitor.LimitHit(LimitPassedSpans)
		}
	}
	return visits, nil
}

func isVerdictSpan(span dialect.Span) bool { return verdict.IsAdded(span.Span) }

// match groups the spans that we follow by trace, and changes nothing.
func (b *buffer) match(in *arrival) (visits []*visit, tooLate int) {
	if b.closed || len(b.entries) == 0 && len(in.agents) == 0 {
		return nil, 0
	}
	var (
		byTrace = map[pcommon.TraceID]*visit{}
		// The spans of a trace mostly come in a row, and share one look-up.
		last    pcommon.TraceID
		current *visit
		isLate  bool
	)
	for span := range dialect.Spans(in.traces) {
		if id := span.Span.TraceID(); id != last {
			last, current, isLate = id, byTrace[id], false
			if current == nil {
				k := key{in.tenant, id}
				known := b.entries[k] != nil
				opens := !known && in.agents[id]
				isLate = opens && b.decided.Has(k.hash())
				if known || opens && !isLate {
					current = &visit{trace: id}
					byTrace[id], visits = current, append(visits, current)
				}
			}
		}
		if current != nil {
			current.spans = append(current.spans, span)
		} else if isLate {
			tooLate++
		}
	}
	return visits, tooLate
}

// waitForRoom lets go of the lock while it waits.
func (b *buffer) waitForRoom(ctx context.Context, tenant deliver.Tenant) bool {
	if b.waiters >= maxWaiters {
		return false
	}
	b.waiters++
	defer func() { b.waiters-- }()
	ctx, cancel := context.WithTimeout(ctx, roomWait)
	defer cancel()
	for !b.hasRoom(tenant) && ctx.Err() == nil {
		if b.room == nil {
			b.room = make(chan struct{})
		}
		room := b.room
		b.mu.Unlock()
		select {
		case <-room:
		case <-ctx.Done():
		}
		b.mu.Lock()
	}
	return b.hasRoom(tenant)
}

// admitLogs returns those of visits that can be joined to a trace. Logs are never pushed back.
func (b *buffer) admitLogs(tenant deliver.Tenant, visits []*visit) (admitted []*visit) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil
	}
	if !b.hasRoom(tenant) {
		b.monitor.LimitHit(LimitLogs)
		return nil
	}
	for _, v := range visits {
		if k := (key{tenant, v.trace}); b.entries[k] != nil || !b.decided.Has(k.hash()) {
			b.enter(tenant, v)
			admitted = append(admitted, v)
		}
	}
	return admitted
}

// admitRecovered takes back a record of the journal. It was accepted once, so the budget cannot refuse it.
func (b *buffer) admitRecovered(tenant deliver.Tenant, v *visit) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.enter(tenant, v)
	e.hasAgent = e.hasAgent || v.hold
}

func (b *buffer) enter(tenant deliver.Tenant, v *visit) *entry {
	k := key{tenant, v.trace}
	e := b.entries[k]
	if e == nil {
		e = &entry{key: k}
		b.entries[k] = e
		v.passed = b.passed.take(k)
	}
	v.entry, v.journaled = e, b.hold && !e.released
	e.visitors++
	b.busy++
	if e.state == stateFinished || e.state == stateUnclaimed {
		b.move(e, stateVisited)
	}
	return e
}

// commit ends visits, and counts what they added.
func (b *buffer) commit(visits []*visit) {
	now := time.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, v := range visits {
		e := v.entry
		e.visitors--
		b.busy--
		e.held.add(v.held)
		b.update(e, v.summary)
		if v.added || !e.hasNews && len(v.held.parcels) > 0 {
			e.hasNews, e.lastSeen = true, now
		}
		if e.state == stateClosing {
			b.move(e, stateClosing)
			continue
		}
		b.place(e, now)
		if v.cut != "" && e.state == stateOpen {
			b.complete(e, v.cut)
		}
		b.shedIfHuge(e)
	}
	b.trim()
	if b.closed {
		b.work.Broadcast()
	}
}
