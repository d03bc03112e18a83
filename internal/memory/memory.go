// Package memory remembers agents' problems and the fixes tried on them, and recommends what worked.
//
// A Memory takes finished runs from the processor and advises on verdicts from a snapshot. A Fleet is one tenant's
// view of it, with a method for everything that the HTTP API, the pages and the command can do.
package memory

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/memory/atlas"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/meaning"
	"github.com/culprit/culprit/internal/memory/store"
)

// DefaultRetention is how long runs are kept unless Options say otherwise.
const DefaultRetention = 30 * 24 * time.Hour

// Options configure a Memory. Only Database is required.
type Options struct {
	// Database is a file's path or a postgres:// URL.
	Database  string
	Retention time.Duration
	// URL is where people find the pages. Verdicts link below it.
	URL string
	// Embedder lets recall match by meaning, from MinMeaning up. Writer rewords recommendations.
	Embedder   *llm.Client
	MinMeaning float64
	Writer     *llm.Client

	Landscapes atlas.Options
	// Settings serve for uploads where no processor has joined.
	Settings engine.Config

	Monitor Monitor
	Logger  *zap.Logger
	// Now is the clock that dates what is stored.
	Now func() time.Time
}

// Monitor counts what an operator should be able to see. It is called concurrently.
type Monitor interface {
	Stored(runs int)
	Dropped(runs int)
	// Failed is told which background job failed.
	Failed(job string)
}

type noMonitor struct{}

func (noMonitor) Stored(int)    {}
func (noMonitor) Dropped(int)   {}
func (noMonitor) Failed(string) {}

// Memory is safe for concurrent use.
type Memory struct {
	options    Options
	db         *store.DB
	queue      queue
	snapshot   snapshot
	views      *viewRation
	meanings   *meaning.Index
	atlas      *atlas.Atlas
	processors processors
	warnings   pendingWarnings

	// flushing is held by whoever is writing the queue to the database.
	flushing chan struct{}

	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open migrates the database. A server that is down is no error, since spans must flow without it.
func Open(ctx context.Context, options Options) (*Memory, error) {
	if options.Retention == 0 {
		options.Retention = DefaultRetention
	}
	if options.Monitor == nil {
		options.Monitor = noMonitor{}
	}
	if options.Logger == nil {
		options.Logger = zap.NewNop()
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	db, err := store.Open(options.Database)
	if err != nil {
		return nil, err
	}
	if err := db.Migrate(ctx); err != nil && !store.IsServer(options.Database) {
		return nil, errors.Join(fmt.Errorf("%s: %w", options.Database, err), db.Close())
	} else if errors.Is(err, store.ErrNewerFormat) {
		return nil, errors.Join(err, db.Close())
	}
	return &Memory{
		options: options, db: db, views: newViewRation(), processors: processors{byID: map[string]exchange.Processor{}},
		meanings: meaning.New(db, options.Embedder, options.MinMeaning), atlas: atlas.New(db, options.Landscapes),
		flushing: make(chan struct{}, 1), stop: func() {},
	}, nil
}

// Start loads the snapshot, so that the very first verdict has its advice, and begins the work in the background.
func (m *Memory) Start(ctx context.Context) {
	first, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	m.attempt(first, "snapshot", m.Refresh)

	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	m.stop = stop
	m.every(background, 500*time.Millisecond, "store", m.Flush)
	m.every(background, time.Second, "snapshot", m.Refresh)
	m.every(background, 15*time.Second, "settle", m.Settle)
	m.every(background, time.Minute, "expire", m.Expire)
	if m.options.Landscapes.Enabled {
		m.every(background, m.options.Landscapes.Interval, "landscapes", m.atlas.ChartAtLeisure)
	}
	if m.options.Embedder != nil {
		m.every(background, time.Second, "embed", m.meanings.Update)
	}
}

// Close stores the runs that are still queued, if it can.
func (m *Memory) Close(ctx context.Context) error {
	m.stop()
	m.running.Wait()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if !m.attempt(last, "store", m.Flush) {
		m.options.Monitor.Dropped(m.queue.length())
	}
	return m.db.Close()
}

// Chart rebuilds the landscapes whose runs or outcomes have changed.
func (m *Memory) Chart(ctx context.Context) error { return m.atlas.Chart(ctx) }

// Health returns nil if the database answers.
func (m *Memory) Health(ctx context.Context) error { return m.db.Ping(ctx) }

// now has the precision of the database, so that a value reads back as it was written.
func (m *Memory) now() time.Time { return m.options.Now().UTC().Truncate(time.Millisecond) }

// every repeats a job until ctx ends, and waits longer after each failure.
func (m *Memory) every(ctx context.Context, interval time.Duration, name string, job func(context.Context) error) {
	const longestWait, timeout = 30 * time.Second, 5 * time.Minute
	m.running.Go(func() {
		for wait := interval; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			once, cancel := context.WithTimeout(ctx, timeout)
			if m.attempt(once, name, job) {
				wait = interval
			} else {
				wait = max(interval, min(2*wait, longestWait))
			}
			cancel()
		}
	})
}

func (m *Memory) attempt(ctx context.Context, name string, job func(context.Context) error) bool {
	err := job(ctx)
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		m.options.Monitor.Failed(name)
		m.options.Logger.Warn("The memory could not do its work; spans and verdicts still flow", zap.String("job", name), zap.Error(err))
	}
	return err == nil
}
