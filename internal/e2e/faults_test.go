package e2e

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/assemble/deliver"
	ct "github.com/culprit/culprit/internal/collectortest"
)

func journalFile(s *setup) string { return filepath.Join(s.Dir, "storage", "processor_root_cause_") }

func TestStoppedAndKilledUnderLoad(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		s := start(t, mode, quick)
		var (
			runs    atomic.Int64
			done    atomic.Bool
			senders sync.WaitGroup
		)
		halt := func() { done.Store(true); senders.Wait() }
		defer halt()
		for range 3 {
			senders.Go(func() {
				for !done.Load() {
					n := int(runs.Add(1))
					spans := slices.Concat([]ct.Span{ct.ToolStep(n, 5, 4<<10)}, ct.PlainTrace(-n, 2), ct.FailedRun(n))
					for part := range slices.Chunk(spans, 4) {
						batch := ct.Batch(part...)
						assert.NoError(t, s.Deliver(ct.TracesPath, ct.Marshal(batch), nil))
						s.sent.Add(batch)
					}
					time.Sleep(5 * time.Millisecond)
				}
			})
		}
		random := rand.New(rand.NewPCG(1, 2))
		for _, end := range []func() ct.Usage{s.Kill, s.Stop, s.Kill, s.Kill, s.Stop, s.Kill} {
			before := runs.Load()
			s.await("load", func() bool { return runs.Load() > before+10 })
			time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
			end()
			s.Start()
		}
		halt()

		verdicts, _ := s.finish()
		if mode == hold {
			assert.Len(t, byTrace(verdicts), int(runs.Load()), "every run has a verdict")
		}
		t.Logf("%d spans accepted, %d delivered", s.sent.Spans(), s.sink.Spans())
	})
}

func TestDamagedJournalRecord(t *testing.T) {
	s := start(t, hold, patient)
	victim := ct.AgentRun(2)
	victim[0].Resource.Resource().Attributes().PutStr("service.name", "victim")
	s.MustSend(ct.Batch(victim...))
	s.send(slices.Concat(ct.AgentRun(1), ct.AgentRun(3))...)
	s.Kill()
	file, err := os.ReadFile(journalFile(s))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(journalFile(s), bytes.ReplaceAll(file, []byte("victim"), []byte("vic\x00\x00\x00")), 0o600))

	s.Start()
	assert.Equal(t, 1, s.metric("journal_errors", `operation="read"`))
	assert.Contains(t, s.Log(), "Skipped damaged journal records")
	verdicts, _ := s.finish()
	assert.Len(t, verdicts, 2)
	assert.Equal(t, 8, s.sink.Spans(), "a damaged span is not passed off as whole")
}

func TestFullDisk(t *testing.T) {
	s := prepare(t, rootCause("root_cause", hold, patient))
	// The kernel refuses to grow any file past 512 KiB, or twice that in some shells.
	s.Wrapper = []string{"sh", "-c", `ulimit -f 1024 && exec "$@"`, "sh"}
	s.Start()
	const runs = 100
	for n := range runs {
		s.send(append(ct.AgentRun(n), ct.ToolStep(n, 5, 20<<10))...)
	}
	assert.Positive(t, s.metric("journal_errors", `operation="write"`))
	assert.Positive(t, s.sink.Spans(), "what cannot be journalled is not held")
	assert.Less(t, s.sink.Spans(), s.sent.Spans())

	s.Kill()
	s.Start()
	s.finish()
}

func TestJournalFileIsReused(t *testing.T) {
	s := start(t, hold, "root_wait: 0s, late_window: 0s")
	const runs, size = 100, 200 << 10
	for n := range runs {
		s.send(append(ct.AgentRun(n), ct.ToolStep(n, 5, size))...)
		if n%5 == 4 {
			s.awaitVerdicts(n + 1)
		}
	}
	s.finish()
	info, err := os.Stat(journalFile(s))
	require.NoError(t, err)
	assert.Less(t, info.Size(), int64(runs*size/2))

	s.Start()
	s.Stop()
	assert.Equal(t, s.sent.Spans(), s.sink.Spans(), "a clean stop leaves nothing to send again")
}

func TestBackendFailsForAWhile(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		s := prepare(t, rootCause("root_cause", mode, quick))
		// With this gate the Collector recycles every batch that it has been given, even one that failed.
		s.Args = []string{"--feature-gates=pdata.useProtoPooling"}
		s.Start()
		s.send(ct.AgentRun(1)[:3]...)
		s.sink.SetStatus(http.StatusServiceUnavailable)
		// In append mode the root is pushed back, though it has been read.
		root := ct.AgentRun(1)[3]
		assert.Equal(t, mode == hold, s.Post(ct.TracesPath, ct.Marshal(ct.Batch(root)), nil) == nil)
		require.ErrorIs(t, s.Post(ct.TracesPath, ct.Marshal(ct.Batch(ct.PlainTrace(2, 3)...)), nil), ct.ErrRetry)
		s.await("retries", func() bool { return s.metric("delivery_retries") >= 3 })

		s.sink.SetStatus(http.StatusOK)
		s.send(root)
		s.awaitVerdicts(1)
		verdicts, _ := s.finish()
		assert.Len(t, verdicts, 1)
	})
}

func TestBackendRefusesForGood(t *testing.T) {
	s := start(t, hold, quick)
	s.sink.SetStatus(http.StatusBadRequest)
	s.MustSend(ct.Batch(ct.AgentRun(1)...))
	s.await("the drop", func() bool { return s.metric("dropped_spans") == 4 })
	s.sink.SetStatus(http.StatusOK)
	s.send(ct.AgentRun(2)...)
	s.finish()
	assert.Contains(t, s.Log(), "refused a batch for good")
	assert.Equal(t, 4, s.sink.Spans())
}

func TestBlockedBackendPushesBackToTheSender(t *testing.T) {
	s := start(t, hold, quick+", max_buffer_mib: 1")
	s.sink.SetStatus(ct.Blocked)
	for n := 0; s.metric("refused_spans") == 0; n++ {
		require.Less(t, n, 200, "it accepts without bound")
		batch := ct.Batch(append(ct.AgentRun(n), ct.ToolStep(n, 5, 50<<10))...)
		if err := s.Post(ct.TracesPath, ct.Marshal(batch), nil); err == nil {
			s.sent.Add(batch)
		} else {
			require.ErrorIs(t, err, ct.ErrRetry)
		}
	}
	assert.LessOrEqual(t, s.sink.Stats().Waiting, deliver.Senders)
	assert.Less(t, s.metric("buffer_size"), 5<<20/4)

	// The calls that were blocked fail, so all that arrives has come from the journal.
	s.Kill()
	s.sink.SetStatus(http.StatusServiceUnavailable)
	s.await("the blocked calls to end", func() bool { return s.sink.Stats().Waiting == 0 })
	s.sink.SetStatus(http.StatusOK)
	s.Start()
	s.finish()
}

func TestBlockedBackendBlocksTheSenderInAppendMode(t *testing.T) {
	s := start(t, appendMode, quick)
	s.sink.SetStatus(ct.Blocked)
	batch, answered := ct.Batch(ct.AgentRun(1)...), make(chan error, 1)
	go func() { answered <- s.Post(ct.TracesPath, ct.Marshal(batch), nil) }()
	s.await("the spans and their verdict to block", func() bool { return s.sink.Stats().Waiting == 2 })
	assert.Empty(t, answered, "nothing is acknowledged that the backend does not have")
	s.sink.SetStatus(http.StatusOK)
	require.NoError(t, <-answered)
	s.sent.Add(batch)
	verdicts, _ := s.finish()
	assert.Len(t, verdicts, 1)
}

func TestTenTimesTheBufferOfOpenRuns(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		const runs = 400
		s := start(t, mode, patient+", max_buffer_mib: 2")
		for n := range runs {
			s.send(ct.ToolStep(n, 2, 25<<10), ct.ToolStep(n, 3, 25<<10))
		}
		assert.Greater(t, s.metric("early_releases", `reason="memory"`), runs*8/10)
		assert.Less(t, s.metric("buffer_size"), 5<<20/2)
		verdicts, _ := s.finish()
		assert.Len(t, verdicts, runs)
		for _, v := range verdicts {
			require.True(t, v.Partial)
		}
		assert.Equal(t, s.sent.Spans(), s.sink.Spans())
	})
}

func TestTraceThatNeverEnds(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		s := start(t, mode, patient+", max_age: 300ms")
		id := 2
		s.await("a verdict", func() bool {
			s.send(ct.ToolStep(1, id, 100))
			id++
			return len(s.sink.Verdicts()) > 0
		})
		assert.Positive(t, s.metric("early_releases", `reason="max_age"`))
		verdicts, _ := s.finish()
		assert.True(t, verdicts[0].Partial)
	})
}
