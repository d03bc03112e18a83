package memory

import (
	"slices"
	"sync"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/verdict"
)

const maxQueuedBytes = 64 << 20

type queued struct {
	tenant string
	ledger.Arrival
}

// queue holds finished runs until they are in the database.
type queue struct {
	mu    sync.Mutex
	runs  []queued
	bytes int
}

// push keeps the second half of the room for what counts and advice need, so that a long outage costs only examples.
func (q *queue) push(r queued) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bytes+r.size() > maxQueuedBytes/2 {
		if r.Example, r.Keys = nil, nil; !entity.IsTrouble(r.Run.Outcome) {
			r.Run.Diagnosis = nil
		}
	}
	if q.bytes+r.size() > maxQueuedBytes {
		return false
	}
	q.runs, q.bytes = append(q.runs, r), q.bytes+r.size()
	return true
}

// peek leaves the runs in the queue, so that they outlast a write that fails.
func (q *queue) peek(limit int) []queued {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clip(q.runs[:min(limit, len(q.runs))])
}

func (q *queue) pop(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.runs[:n] {
		q.bytes -= q.runs[i].size()
	}
	clear(q.runs[:n])
	q.runs = q.runs[n:]
}

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.runs)
}

// size estimates the memory that r takes.
func (r *queued) size() int {
	const bare, perRecord, perItem = 512, 512, 160
	size := bare + len(r.tenant)
	if d := r.Run.Diagnosis; d != nil {
		size += perRecord
		for _, suspect := range d.Suspects {
			size += perItem + verdict.MaxEvidenceBytes/2*len(suspect.Evidence)
		}
	}
	if r.Example != nil {
		size += 4*perRecord + len(r.Example.View)
		for _, claim := range r.Example.Verdict.Claims {
			size += perItem + len(claim.Text) + len(claim.Source)
		}
	}
	if r.Keys != nil {
		size += perRecord + len(r.Keys.Record)
	}
	return size
}
