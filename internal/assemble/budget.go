package assemble

import (
	"container/list"

	"github.com/culprit/culprit/internal/assemble/deliver"
)

func (b *buffer) openBytes() int {
	return b.bytes[stateVisited] + b.bytes[stateUnclaimed] + b.bytes[stateOpen]
}

func (b *buffer) keptBytes() int    { return b.openBytes() + b.bytes[stateFinished] }
func (b *buffer) leavingBytes() int { return b.bytes[stateClosing] + b.outbound }
func (b *buffer) full() bool        { return b.keptBytes()+b.leavingBytes() >= b.maxBytes }

// hasRoom also refuses a tenant whose backlog is as large as the room that is left. So one whose export is stuck
// stops short of filling the buffer, and so does the next.
func (b *buffer) hasRoom(tenant deliver.Tenant) bool {
	return !b.full() && b.backlogs[tenant] < b.maxBytes-b.openBytes()-b.leavingBytes()
}

// addOutbound counts bytes that begin to leave, or that have left if size is negative.
func (b *buffer) addOutbound(tenant deliver.Tenant, size int) {
	b.outbound += size
	if tenant == "" {
		return
	}
	if b.backlogs[tenant] += size; b.backlogs[tenant] == 0 {
		delete(b.backlogs, tenant)
	}
}

// crowded leaves a quarter of the budget to runs on their way out, so that senders are only pushed back
// when the way out is blocked.
func (b *buffer) crowded() bool { return b.keptBytes() > b.maxBytes-b.maxBytes/4 }

// trim makes room. Finished runs go first, then log records that have found no run, and then the open runs
// that were closest to completing.
func (b *buffer) trim() {
	b.evict(&b.finished, LimitLateWindow)
	b.evict(&b.unclaimed, LimitLogs)
	for b.crowded() && len(b.open) > 0 {
		b.complete(b.open[0], CutMemory)
	}
	if b.room != nil && !b.full() {
		close(b.room)
		b.room = nil
	}
}

func (b *buffer) evict(entries *list.List, limit Limit) {
	for e := oldest(entries); e != nil && (b.crowded() || b.full()); e = oldest(entries) {
		b.monitor.LimitHit(limit)
		b.forget(e)
	}
}

// shedIfHuge has an entry of over a quarter of the budget make room itself, rather than push out many smaller ones.
func (b *buffer) shedIfHuge(e *entry) {
	if e.counted <= b.maxBytes/4 || !b.crowded() {
		return
	}
	switch e.state {
	case stateFinished:
		b.monitor.LimitHit(LimitLateWindow)
		b.forget(e)
	case stateOpen:
		b.evict(&b.finished, LimitLateWindow)
		b.evict(&b.unclaimed, LimitLogs)
		if b.crowded() {
			b.complete(e, CutMemory)
		}
	}
}

func (b *buffer) usage() Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return Usage{OpenRuns: len(b.open), OpenBytes: b.openBytes(), LeavingBytes: b.leavingBytes(), FinishedBytes: b.bytes[stateFinished]}
}
