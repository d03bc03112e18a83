package assemble

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/assemble/journal/journaltest"
	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/verdict"
)

var timing = Timing{RootWait: 10 * time.Second, IdleTimeout: time.Minute, MaxAge: 5 * time.Minute, LateWindow: 2 * time.Minute}

// rig is an Assembler on the clock of a synctest bubble, with a record of all that goes in and out.
type rig struct {
	*Assembler
	t         *testing.T
	disk      *journaltest.Storage // nil for no journal
	sent, got ct.Ledger
	counts    counts

	mu      sync.Mutex
	batches []ptrace.Traces
	tenants [][]string
	// refuse is asked before each batch is taken.
	refuse func(context.Context, ptrace.Traces) error
}

func inBothModes(t *testing.T, test func(*testing.T, *rig)) {
	t.Run("hold", func(t *testing.T) { inHold(t, test) })
	t.Run("append", func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, newRig(t, false)) }) })
}

func inHold(t *testing.T, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, true)) })
}

// newRig leaves the settings open to change until start.
func newRig(t *testing.T, hold bool) *rig {
	diagnosis, err := engine.New(engine.Config{}, componenttest.NewNopTelemetrySettings())
	require.NoError(t, err)
	r := &rig{t: t}
	next, err := consumer.NewTraces(r.take)
	require.NoError(t, err)
	r.Assembler = &Assembler{Settings: Settings{
		Hold: hold, Timing: timing, MaxBytes: 64 << 20, Reader: diagnosis.Reader(), Diagnose: diagnosis.Diagnose,
		Next: next, Monitor: &r.counts, Logger: zap.NewNop(),
	}}
	if hold {
		r.disk = &journaltest.Storage{}
	}
	return r
}

func (r *rig) start() *rig {
	r.Assembler = New(r.Settings)
	var disk storage.Client
	if r.disk != nil {
		disk = r.disk
	}
	require.NoError(r.t, r.Start(r.t.Context(), disk))
	r.t.Cleanup(func() { assert.NoError(r.t, r.Shutdown(context.Background())) })
	return r
}

func (r *rig) take(ctx context.Context, traces ptrace.Traces) error {
	r.mu.Lock()
	refuse := r.refuse
	r.mu.Unlock()
	if refuse != nil {
		if err := refuse(ctx, traces); err != nil {
			return err
		}
	}
	r.got.Add(traces)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.batches, r.tenants = append(r.batches, traces), append(r.tenants, client.FromContext(ctx).Metadata.Get("tenant"))
	return nil
}

func (r *rig) refuseWith(refuse func(context.Context, ptrace.Traces) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refuse = refuse
}

func (r *rig) failWith(err error) {
	r.refuseWith(func(context.Context, ptrace.Traces) error { return err })
}

func (r *rig) output() []ptrace.Traces {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.batches)
}

// try counts the spans as sent only if they are accepted.
func (r *rig) try(ctx context.Context, spans ...ct.Span) error {
	batch := ct.Batch(spans...)
	if !r.Hold {
		batch.MarkReadOnly()
	}
	err := r.ConsumeTraces(ctx, batch)
	if err == nil {
		r.sent.Add(ct.Batch(spans...))
	}
	return err
}

func (r *rig) send(spans ...ct.Span) {
	r.t.Helper()
	require.NoError(r.t, r.try(r.t.Context(), spans...))
}

// pass lets d go by, and one tick more.
func pass(d time.Duration) {
	time.Sleep(d + 250*time.Millisecond)
	synctest.Wait()
}

// settle lets everything run out, and checks that nothing was lost, altered or left behind.
func (r *rig) settle() []verdict.Verdict {
	r.t.Helper()
	pass(r.IdleTimeout + r.LateWindow + time.Minute)
	assert.Zero(r.t, r.got.Lacks(&r.sent), "spans lost or altered")
	assert.Zero(r.t, r.Usage())
	r.buffer.mu.Lock()
	assert.Empty(r.t, r.buffer.entries)
	assert.Empty(r.t, r.buffer.turns)
	assert.Empty(r.t, r.buffer.backlogs)
	r.buffer.mu.Unlock()
	if r.disk != nil {
		assert.Empty(r.t, r.disk.Records())
	}
	return r.got.Verdicts()
}

func (r *rig) onlyVerdict() verdict.Verdict {
	r.t.Helper()
	verdicts := r.got.Verdicts()
	require.Len(r.t, verdicts, 1)
	return verdicts[0]
}

// counts is a Monitor.
type counts struct {
	mu     sync.Mutex
	byName map[string]int
}

func (c *counts) add(name any, n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byName == nil {
		c.byName = map[string]int{}
	}
	c.byName[fmt.Sprint(name)] += n
}

func (c *counts) of(name any) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byName[fmt.Sprint(name)]
}

func (c *counts) Diagnosed(time.Duration)           { c.add("diagnosed", 1) }
func (c *counts) Decided(*verdict.Verdict)          { c.add("decided", 1) }
func (c *counts) ReleasedEarly(cut Cut)             { c.add(cut, 1) }
func (c *counts) LimitHit(limit Limit)              { c.add(limit, 1) }
func (c *counts) Panicked()                         { c.add("panicked", 1) }
func (c *counts) JournalFailed(op JournalOperation) { c.add(op, 1) }
func (c *counts) Retried()                          { c.add("retried", 1) }
func (c *counts) Refused(spans int)                 { c.add("refused", spans) }
func (c *counts) Dropped(spans int)                 { c.add("dropped", spans) }
func (c *counts) TooLate(spans int)                 { c.add("too late", spans) }

// mutableCopy feeds a rig as the Collector would feed a processor that may change its input.
type mutableCopy struct{ to *rig }

func (mutableCopy) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (m mutableCopy) ConsumeTraces(ctx context.Context, traces ptrace.Traces) error {
	return m.to.try(ctx, ct.Spans(traces)...)
}
