package assemble

import (
	"container/list"
	"hash/maphash"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/assemble/journal"
	"github.com/culprit/culprit/internal/assemble/parcel"
)

const (
	// entryBytes stands for an entry itself and its places in the buffer's indexes.
	entryBytes = 640
	// decidedHalf is how many traces with a final verdict are sure to be remembered.
	decidedHalf = 128 << 10
)

type key struct {
	tenant deliver.Tenant
	trace  pcommon.TraceID
}

var keySeed = maphash.MakeSeed()

func (k key) hash() uint64 { return maphash.Comparable(keySeed, k) }

// state says where an entry is in the buffer.
type state int

const (
	// stateVisited is an entry with nothing to diagnose yet, to which a request is adding.
	stateVisited state = iota
	// stateUnclaimed has log records but no agent span yet, in buffer.unclaimed. It may never be a run.
	stateUnclaimed
	// stateOpen waits for more spans, in buffer.open.
	stateOpen
	// stateClosing is with a worker, or queued for one.
	stateClosing
	// stateFinished is in its late window, in buffer.finished.
	stateFinished
	stateCount
)

// held is spans that wait for their verdict, and their run's records in the journal.
type held struct {
	parcels []parcel.Parcel
	records []journal.ID
	size    int
}

func (h *held) add(more held) {
	h.parcels = append(h.parcels, more.parcels...)
	h.records = append(h.records, more.records...)
	h.size += more.size
}

// entry is one trace of one tenant. The buffer's lock guards all but key, reading and asked.
type entry struct {
	key     key
	reading reading

	state   state
	summary summary
	held    held
	// counted is what the buffer's totals hold for this entry.
	counted int
	// visitors is the number of requests that are adding to it.
	visitors int
	// hasAgent is unset while only log records have come.
	hasAgent bool
	// hasNews is set when something has come since the last diagnosis began.
	hasNews bool
	// released is set once the run has been completed. Later spans are not held.
	released bool
	// answer waits for the next diagnosis.
	answer *answer
	// asked is set once the run has been offered to the judge. Only the worker that has the entry touches it.
	asked bool

	opened, lastSeen time.Time
	// deadline is when an open entry completes, or a finished or unclaimed one is forgotten.
	deadline time.Time

	heapIndex    int
	listElement  *list.Element
	conversation conversation
}

func (e *entry) size() int { return entryBytes + len(e.key.tenant) + e.summary.size + e.held.size }

// quietAt is when the run will have been silent for long enough.
func (e *entry) quietAt(t Timing) time.Time {
	wait := t.IdleTimeout
	if e.summary.hasRoot {
		wait = min(wait, t.RootWait)
	}
	return e.lastSeen.Add(wait)
}

// byDeadline is a heap of open entries. The first is the one that would complete next.
type byDeadline []*entry

func (h byDeadline) Len() int           { return len(h) }
func (h byDeadline) Less(i, j int) bool { return h[i].deadline.Before(h[j].deadline) }

func (h byDeadline) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].heapIndex, h[j].heapIndex = i, j
}

func (h *byDeadline) Push(x any) {
	e := x.(*entry)
	e.heapIndex = len(*h)
	*h = append(*h, e)
}

func (h *byDeadline) Pop() any {
	last := len(*h) - 1
	e := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return e
}
