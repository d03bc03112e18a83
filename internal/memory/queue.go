package memory

import (
	"slices"
	"sync"

	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/verdict"
)

const (
	maxQueuedVerdictBytes = 64 << 20
	maxQueuedRunBytes     = 64 << 20
	// maxTenantBytes keeps out a run that PostgreSQL could not index, since it would fail its whole batch for ever.
	maxTenantBytes = 1024
)

// queue holds finished runs until they are in the database.
type queue struct {
	mu                     sync.Mutex
	runs                   []exchange.Finished
	verdictBytes, runBytes int
}

// Remember queues a finished run. It never waits: a full queue drops the run, and counts it.
func (m *Memory) Remember(finished exchange.Finished) {
	if len(finished.Tenant) > maxTenantBytes || !m.queue.push(finished) {
		m.options.Monitor.Dropped(1)
	}
}

func (q *queue) push(f exchange.Finished) bool {
	size := sizeOf(&f)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.verdictBytes+size > maxQueuedVerdictBytes {
		return false
	}
	if q.runBytes+f.RunBytes > maxQueuedRunBytes {
		f.Run, f.RunBytes = nil, 0
	}
	q.runs, q.verdictBytes, q.runBytes = append(q.runs, f), q.verdictBytes+size, q.runBytes+f.RunBytes
	return true
}

// peek leaves the runs in the queue, so that they outlast a write that fails.
func (q *queue) peek(limit int) []exchange.Finished {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clip(q.runs[:min(limit, len(q.runs))])
}

func (q *queue) pop(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.runs[:n] {
		q.verdictBytes, q.runBytes = q.verdictBytes-sizeOf(&q.runs[i]), q.runBytes-q.runs[i].RunBytes
	}
	clear(q.runs[:n])
	q.runs = q.runs[n:]
}

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.runs)
}

// sizeOf estimates what a run takes without its steps.
func sizeOf(f *exchange.Finished) int {
	const fixed, perSuspect, perClaim = 1536, 2 * verdict.MaxEvidenceBytes, 128
	size := fixed + perSuspect*len(f.Verdict.Suspects)
	if f.IfFailed != nil {
		size += perSuspect * len(f.IfFailed.Suspects)
	}
	for _, claim := range f.Verdict.Claims {
		size += perClaim + len(claim.Text) + len(claim.Source)
	}
	return size
}
