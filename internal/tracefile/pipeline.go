package tracefile

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// What may be read ahead of the caller. A document over the byte budget is decoded alone.
const (
	aheadBytes     = 32 << 20
	aheadDocuments = 256
)

// document is one JSON object or binary message, or the reason why a part of a file is neither.
type document struct {
	data    []byte
	line    int // in text
	message int // in a binary file, from 1
	err     error
	stray   bool // err is about something that shows no sign of being a trace
}

// job is a document on its way through the decoders, or the end of a source.
type job struct {
	document
	source    *source
	last      bool
	doneBytes int64
	weight    int64
	long      *longStrings // the decoder's own

	ready   chan struct{} // closed once the fields below, err and stray are final
	batch   Batch
	console bool
}

// read decodes on all cores and yields in order. When the caller stops early it does not wait for the
// goroutine that reads, which may be blocked on a pipe and ends when that read does.
func read(sources []source, progress func(done, total int64), yield func(Batch, error) bool) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	budget := semaphore.NewWeighted(aheadBytes)
	ordered, work := make(chan *job, aheadDocuments), make(chan *job, aheadDocuments)
	go func() {
		defer close(ordered)
		defer close(work)
		splitSources(sources, func(j *job) bool {
			return budget.Acquire(ctx, j.weight) == nil && send(ctx, ordered, j) && send(ctx, work, j)
		})
	}()
	for range runtime.GOMAXPROCS(0) {
		go func() {
			long := new(longStrings)
			for j := range work {
				j.long = long
				if j.data != nil && ctx.Err() == nil {
					j.decode()
				}
				j.data = nil
				close(j.ready)
			}
		}()
	}

	total := totalSize(sources)
	report := reporter{yield: yield}
	for j := range ordered {
		<-j.ready
		budget.Release(j.weight)
		if !report.take(j) {
			return
		}
		if progress != nil {
			progress(j.doneBytes, total)
		}
	}
}

func splitSources(sources []source, submit func(*job) bool) {
	var done int64
	wanted := true
	for i := 0; i < len(sources) && wanted; i++ {
		emit := func(doc document, last bool) bool {
			wanted = wanted && submit(&job{
				document: doc, source: &sources[i], last: last, doneBytes: done,
				weight: min(int64(len(doc.data)), aheadBytes), ready: make(chan struct{}),
			})
			return wanted
		}
		err := sources[i].split(&done, func(doc document) bool { return emit(doc, false) })
		emit(document{err: err}, true)
	}
}

func send(ctx context.Context, to chan<- *job, j *job) bool {
	select {
	case to <- j:
		return true
	case <-ctx.Done():
		return false
	}
}

func totalSize(sources []source) (total int64) {
	for _, s := range sources {
		if s.size == unknownSize {
			return 0
		}
		total += s.size
	}
	return total
}
