package assemble

import (
	"container/heap"
	"container/list"
	"sync"
	"time"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/assemble/journal"
	"github.com/culprit/culprit/internal/recent"
)

// buffer owns every trace that we know of: when it completes, what it costs and when it is forgotten.
// It does no parsing and no I/O, so its one lock is only ever held briefly.
type buffer struct {
	timing   Timing
	maxBytes int
	hold     bool
	monitor  Monitor

	mu        sync.Mutex
	entries   map[key]*entry
	open      byDeadline
	finished  list.List // of *entry, oldest first
	unclaimed list.List // likewise
	turns     map[conversation][]*entry
	passed    passedSpans
	// decided are the latest traces whose verdict is final, so that a straggler does not open them again.
	decided recent.Set
	// spent are the journal's records of forgotten entries.
	spent []journal.ID
	// revisions come from the memory, and wait for the next tick.
	revisions []*deliver.Shipment
	// grace is added to every wait once we know of an appending processor before us, in this Collector or another.
	// Its verdict then arrives in time, and we do not give it again.
	grace time.Duration

	bytes [stateCount]int
	// outbound is the size of the shipments that have not been taken yet, and outboundSpans their held spans.
	outbound, outboundSpans int
	// backlogs is each tenant's part of outbound. It is empty when tenants are not told apart.
	backlogs map[deliver.Tenant]int
	// room is closed when the buffer is no longer full. It is nil while nobody waits.
	room    chan struct{}
	waiters int

	jobs []job
	work *sync.Cond
	// busy counts the visits and jobs under way, any of which can lead to another job.
	busy   int
	closed bool
}

// job is a completed run on its way to a worker.
type job struct {
	entry *entry
	held  held
	cut   Cut
	// hasNews is unset when only the judge's answer has come.
	hasNews bool
	answer  *answer
}

func newBuffer(s *Settings) *buffer {
	b := &buffer{
		timing: s.Timing, maxBytes: s.MaxBytes, hold: s.Hold, monitor: s.Monitor,
		entries: map[key]*entry{}, turns: map[conversation][]*entry{}, backlogs: map[deliver.Tenant]int{},
		decided: recent.Set{Half: decidedHalf},
	}
	b.work = sync.NewCond(&b.mu)
	return b
}

// move takes e out of the index of its state and counts it, at its present size, under another.
func (b *buffer) move(e *entry, to state) {
	switch e.state {
	case stateOpen:
		heap.Remove(&b.open, e.heapIndex)
	case stateFinished:
		b.finished.Remove(e.listElement)
	case stateUnclaimed:
		b.unclaimed.Remove(e.listElement)
	}
	b.bytes[e.state] -= e.counted
	e.state, e.counted = to, e.size()
	b.bytes[e.state] += e.counted
}

// place puts an entry that is not with a worker where it now belongs.
func (b *buffer) place(e *entry, now time.Time) {
	switch {
	case e.hasNews && e.hasAgent:
		if e.state != stateOpen {
			e.opened = now
		}
		b.move(e, stateOpen)
		e.deadline = e.quietAt(b.timing)
		if oldAt := e.opened.Add(b.timing.MaxAge); oldAt.Before(e.deadline) {
			e.deadline = oldAt
		}
		heap.Push(&b.open, e)
		if b.closed {
			b.complete(e, CutShutdown)
		}
	case e.answer != nil:
		b.complete(e, "")
	case e.visitors > 0:
		b.move(e, stateVisited)
	case !e.hasAgent:
		b.move(e, stateUnclaimed)
		e.deadline = now.Add(max(b.timing.IdleTimeout, b.timing.LateWindow))
		e.listElement = b.unclaimed.PushBack(e)
	default:
		b.move(e, stateFinished)
		e.deadline = now.Add(b.timing.LateWindow)
		e.listElement = b.finished.PushBack(e)
	}
}

// complete hands an entry to the workers: an open one, or one that the judge has answered.
func (b *buffer) complete(e *entry, cut Cut) {
	if cut != "" {
		b.monitor.ReleasedEarly(cut)
	}
	b.jobs = append(b.jobs, job{entry: e, held: e.held, cut: cut, hasNews: e.hasNews, answer: e.answer})
	b.addOutbound(e.key.tenant, e.held.size)
	e.held, e.answer, e.hasNews, e.released = held{}, nil, false, true
	b.move(e, stateClosing)
	b.busy++
	b.work.Signal()
}

func (b *buffer) forget(e *entry) {
	b.move(e, stateVisited)
	b.bytes[stateVisited] -= e.counted
	delete(b.entries, e.key)
	b.dropTurn(e)
	b.spent, e.held = append(b.spent, e.held.records...), held{}
	if e.released && b.decided.Add(e.key.hash()) {
		b.monitor.LimitHit(LimitDecidedTraces)
	}
}

// expire completes the runs and ends the late windows that are due. It returns the records that are of no more use.
func (b *buffer) expire(now time.Time) (spent []journal.ID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.open) > 0 && !b.open[0].deadline.Add(b.grace).After(now) {
		switch e := b.open[0]; {
		case e.quietAt(b.timing).After(e.deadline):
			b.complete(e, CutMaxAge)
		case e.visitors > 0:
			// Spans are still being read, so it is not quiet. The last visitor sets the true deadline.
			e.lastSeen = now.Add(time.Millisecond)
			b.place(e, now)
		default:
			b.complete(e, "")
		}
	}
	for _, entries := range []*list.List{&b.finished, &b.unclaimed} {
		for e := oldest(entries); e != nil && !e.deadline.After(now); e = oldest(entries) {
			b.forget(e)
		}
	}
	b.trim()
	spent, b.spent = b.spent, nil
	return spent
}

func oldest(entries *list.List) *entry {
	if front := entries.Front(); front != nil {
		return front.Value.(*entry)
	}
	return nil
}

// nextJob waits for a job. It returns false once the buffer is closed and no job can come any more.
func (b *buffer) nextJob() (job, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.jobs) == 0 {
		if b.closed && b.busy == 0 {
			b.work.Broadcast()
			return job{}, false
		}
		b.work.Wait()
	}
	next := b.jobs[0]
	b.jobs[0], b.jobs = job{}, b.jobs[1:]
	return next, true
}

// endJob takes the entry back from a worker, whose shipment has the given size and spans.
func (b *buffer) endJob(j job, after summary, size, spans int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.busy--
	b.addOutbound(j.entry.key.tenant, size-j.held.size)
	b.outboundSpans += spans
	b.update(j.entry, after)
	b.place(j.entry, time.Now())
	b.shedIfHuge(j.entry)
	b.trim()
}

func (b *buffer) hasJobs() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.jobs) > 0
}

func (b *buffer) update(e *entry, s summary) {
	if s.version > e.summary.version {
		e.summary = s
		b.indexTurn(e)
	}
}

// delivered frees what shipments took.
func (b *buffer) delivered(tenant deliver.Tenant, size, spans int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.addOutbound(tenant, -size)
	b.outboundSpans -= spans
	b.trim()
}

// close completes every open run. Spans that come afterwards pass by.
func (b *buffer) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	for len(b.open) > 0 {
		b.complete(b.open[0], CutShutdown)
	}
	b.work.Broadcast()
}

func (b *buffer) undeliveredSpans() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.outboundSpans
}
