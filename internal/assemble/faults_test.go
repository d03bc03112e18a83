package assemble

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/assemble/deliver"
	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

var errDown = errors.New("the backend is down")

func TestBatchIsSentAgainUntilItIsTaken(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.start().send(ct.AgentRun(1)...)
		r.refuseWith(func(_ context.Context, traces ptrace.Traces) error {
			traces.ResourceSpans().RemoveIf(func(ptrace.ResourceSpans) bool { return true })
			return errDown
		})
		pass(time.Hour)
		assert.Empty(t, r.got.Verdicts())
		assert.Positive(t, r.Usage().LeavingBytes)
		if r.Hold {
			assert.NotEmpty(t, r.disk.Records(), "a span leaves the journal only once it is taken")
		}
		r.refuseWith(nil)
		assert.Len(t, r.settle(), 1)
		assert.InDelta(t, 960, r.counts.of("retried"), 250, "it backs off to a few seconds")
	})
}

func TestOnlyAPermanentErrorDrops(t *testing.T) {
	permanent := consumererror.NewPermanent(errDown)
	for name, c := range map[string]struct {
		err     error
		dropped int
	}{
		"permanent":                  {permanent, 4},
		"permanent for many reasons": {consumererror.NewPermanent(errors.Join(errDown, errDown)), 4},
		"from both exporters":        {errors.Join(permanent, permanent), 4},
		"from one exporter of two":   {errors.Join(permanent, errDown), 0},
	} {
		t.Run(name, func(t *testing.T) {
			inHold(t, func(t *testing.T, r *rig) {
				r.start().failWith(c.err)
				r.send(ct.AgentRun(1)...)
				pass(time.Minute)
				r.refuseWith(nil)
				pass(time.Minute)
				assert.Equal(t, c.dropped, r.counts.of("dropped"))
				assert.Equal(t, 4-c.dropped, r.got.Spans())
				assert.Empty(t, r.disk.Records())
			})
		})
	}
}

func TestErrorForPassingSpansReachesTheSender(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		spans := slices.Concat(ct.AgentRun(1), ct.PlainTrace(2, 3))
		r.start().failWith(errDown)
		require.ErrorIs(t, r.try(t.Context(), spans...), errDown)
		r.refuseWith(nil)
		r.send(spans...)
		assert.Len(t, r.settle(), 1)
		assert.Equal(t, 7, r.got.Spans())
	})
}

func TestBlockedConsumerPushesBack(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		var calls atomic.Int32
		unblock := make(chan struct{})
		r.MaxBytes = 1 << 20
		r.start().refuseWith(func(_ context.Context, traces ptrace.Traces) error {
			if len(slices.Collect(verdict.All(traces))) > 0 {
				calls.Add(1)
				<-unblock
			}
			return nil
		})
		var err error
		accepted := -1
		for ; err == nil && accepted < 10_000; accepted++ {
			err = r.try(t.Context(), ct.AgentRun(accepted+1)...)
		}
		require.ErrorIs(t, err, ErrFull)
		assert.False(t, consumererror.IsPermanent(err))
		assert.Equal(t, 4, r.counts.of("refused"))
		assert.LessOrEqual(t, int(calls.Load()), deliver.Senders)
		usage := r.Usage()
		assert.InEpsilon(t, r.MaxBytes, usage.OpenBytes+usage.LeavingBytes+usage.FinishedBytes, 0.25)
		r.send(ct.PlainTrace(20_000, 3)...)

		close(unblock)
		r.send(ct.AgentRun(accepted)...)
		assert.Len(t, r.settle(), accepted+1)
	})
}

func TestShutdownWithTheConsumerDown(t *testing.T) {
	block := func(ctx context.Context, _ ptrace.Traces) error { <-ctx.Done(); return ctx.Err() }
	t.Run("the journal keeps the spans", func(t *testing.T) {
		inHold(t, func(t *testing.T, r *rig) {
			r.start().send(ct.AgentRun(1)...)
			r.refuseWith(block)
			began := time.Now()
			require.NoError(t, r.Shutdown(context.Background()))
			assert.Equal(t, deliver.Patience, time.Since(began))

			r.refuseWith(nil)
			verdicts := r.start().settle()
			require.Len(t, verdicts, 1)
			assert.False(t, verdicts[0].Partial)
		})
	})
	t.Run("without one the loss is reported", func(t *testing.T) {
		inHold(t, func(t *testing.T, r *rig) {
			r.disk = nil
			r.start().send(ct.AgentRun(1)...)
			r.failWith(errDown)
			require.ErrorContains(t, r.Shutdown(context.Background()), "lost 4 held spans")
		})
	})
}

func TestSpansComeBackAfterACrash(t *testing.T) {
	inBothModes(t, func(t *testing.T, after *rig) {
		before := newRig(t, true).start()
		before.send(ct.AgentRun(1)...)
		pass(timing.RootWait)
		writes := before.disk.Batches()
		before.send(slices.Concat(ct.FailedRun(2)[:2], ct.AgentRun(3))...)
		assert.Equal(t, writes+1, before.disk.Batches(), "one write for each request")

		after.disk = before.disk.Clone()
		after.sent.Add(ct.Batch(slices.Concat(ct.FailedRun(2), ct.AgentRun(3))...))
		after.start().send(ct.FailedRun(2)[2:]...)
		before.send(ct.FailedRun(2)[2:]...)
		verdicts := after.settle()
		assert.Equal(t, 8, after.got.Spans(), "the run that was delivered does not come back")
		assert.ElementsMatch(t, before.settle()[1:], verdicts, "the crash changes no verdict")
	})
}

// The buffer keeps nothing of what it read from a run that waits to leave, so a journal can hold more than can be read at once.
func TestRecoveryAfterAnOutageDoesNotReadAllAtOnce(t *testing.T) {
	inHold(t, func(t *testing.T, after *rig) {
		const budget = 1 << 20
		before := newRig(t, true)
		before.MaxBytes, after.MaxBytes = budget, budget
		before.start().failWith(errDown)
		runs := 0
		for ; before.try(t.Context(), ct.AgentRun(runs)...) == nil; runs++ {
			after.sent.Add(ct.Batch(ct.AgentRun(runs)...))
			pass(timing.RootWait)
		}
		after.disk = before.disk.Clone()
		before.refuseWith(nil)

		after.failWith(errDown)
		diagnose := after.Diagnose
		after.Diagnose = func(found *run.Run) verdict.Verdict {
			usage := after.Usage()
			assert.Less(t, usage.OpenBytes+usage.LeavingBytes, 2*budget, "what waits to leave, and what is being read")
			return diagnose(found)
		}
		after.start()
		pass(time.Minute)
		after.refuseWith(nil)
		assert.Len(t, after.settle(), runs)
	})
}

func TestDamagedRecordCostsOnlyItsOwnSpans(t *testing.T) {
	inHold(t, func(t *testing.T, after *rig) {
		before := newRig(t, true).start()
		before.send(slices.Concat(ct.AgentRun(1), ct.AgentRun(2), ct.AgentRun(3))...)
		after.disk = before.disk.Clone()
		torn := after.disk.Records()[1]
		value, err := after.disk.Get(t.Context(), torn)
		require.NoError(t, err)
		require.NoError(t, after.disk.Set(t.Context(), torn, value[:len(value)/2]))

		after.sent.Add(ct.Batch(slices.Concat(ct.AgentRun(1), ct.AgentRun(3))...))
		assert.Len(t, after.start().settle(), 2)
		assert.Equal(t, 1, after.counts.of(JournalRead))
	})
}

func TestFullDiskPassesSpansOn(t *testing.T) {
	inHold(t, func(t *testing.T, r *rig) {
		spans := ct.FailedRun(1)
		r.start().send(spans[:2]...)
		r.disk.Fail(storage.ErrStorageFull)
		r.send(spans[2:]...)
		assert.Equal(t, 2, r.got.Spans(), "what is not on disk is not held")
		pass(timing.RootWait)
		assert.Equal(t, verdict.OutcomeFailed, r.onlyVerdict().Outcome)
		assert.Equal(t, 1, r.counts.of(JournalWrite))
		assert.Equal(t, 1, r.counts.of(JournalDelete))

		r.disk.Fail(nil)
		r.send(ct.AgentRun(2)...)
		assert.Len(t, r.settle(), 2)
	})
}

func TestPanicCostsOneVerdict(t *testing.T) {
	isFirst := func(id [16]byte) bool { return id == ct.TraceID(1) }
	for name, sabotage := range map[string]func(*rig){
		"in diagnosis": func(r *rig) {
			diagnose := r.Diagnose
			r.Diagnose = func(found *run.Run) verdict.Verdict {
				if isFirst(found.TraceID) {
					panic("bug")
				}
				return diagnose(found)
			}
		},
		"in reading": func(r *rig) {
			r.Reader = dialect.NewReader(dialect.Options{FailedWhen: func(s dialect.Span) bool {
				if isFirst(s.Span.TraceID()) {
					panic("bug")
				}
				return false
			}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, r *rig) {
				sabotage(r)
				r.start().send(slices.Concat(ct.AgentRun(1), ct.AgentRun(2))...)
				r.settle()
				assert.Equal(t, ct.TraceID(2).String(), r.onlyVerdict().TraceID)
				assert.Equal(t, 1, r.counts.of("panicked"))
			})
		})
	}
}

func TestSlowRunDoesNotStallOthers(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		diagnose := r.Diagnose
		r.Diagnose = func(found *run.Run) verdict.Verdict {
			if found.TraceID == run.TraceID(ct.TraceID(1)) {
				time.Sleep(time.Minute)
			}
			return diagnose(found)
		}
		r.start().send(ct.AgentRun(1)...)
		pass(timing.RootWait)
		r.send(ct.LateFailure(1))
		r.send(ct.AgentRun(2)...)
		pass(timing.RootWait)
		assert.Equal(t, ct.TraceID(2).String(), r.onlyVerdict().TraceID)
		pass(2 * time.Minute)
		assert.Len(t, r.settle(), 3, "what came during a diagnosis revises it")
	})
}

func TestWhatPassedStillCountsAfterACrash(t *testing.T) {
	steps := ct.AgentRun(1)[:3]
	for name, send := range map[string]func(*rig){
		"logs after spans":  func(r *rig) { r.send(ct.AgentRun(1)...); r.ReadLogs(t.Context(), failureLog(1)) },
		"logs before spans": func(r *rig) { r.ReadLogs(t.Context(), failureLog(1)); r.send(ct.AgentRun(1)...) },
		"root and outcome":  func(r *rig) { r.send(ct.PlainTrace(1, 1)[0], ct.LateFailure(1)); r.send(steps...) },
		"root between logs and steps": func(r *rig) {
			r.ReadLogs(t.Context(), failureLog(1))
			r.send(ct.PlainTrace(1, 1)...)
			r.send(steps...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inHold(t, func(t *testing.T, after *rig) {
				before := newRig(t, true).start()
				send(before)
				passed := before.got.Spans()
				after.disk = before.disk.Clone()
				after.start()
				pass(timing.RootWait)
				assert.Equal(t, verdict.OutcomeFailed, after.onlyVerdict().Outcome)
				assert.Equal(t, before.settle(), after.settle())
				assert.Equal(t, before.got.Spans()-passed, after.got.Spans(), "what passed is not sent again")
			})
		})
	}
}

func TestRunReleasedEarlyDoesNotWaitAgainAfterACrash(t *testing.T) {
	inHold(t, func(t *testing.T, after *rig) {
		before := newRig(t, true)
		before.MaxAge = time.Second
		before.start().failWith(errDown)
		before.send(ct.AgentRun(1)[:2]...)
		pass(2 * time.Second)
		after.disk = before.disk.Clone()
		after.start()
		pass(0)
		assert.True(t, after.onlyVerdict().Partial)
		before.refuseWith(nil)
		assert.Equal(t, before.settle(), after.settle())
	})
}

func TestJournalOfFormat1Opens(t *testing.T) {
	stored, err := os.ReadFile("testdata/journal-1.json")
	require.NoError(t, err)
	var values map[string][]byte
	require.NoError(t, json.Unmarshal(stored, &values))
	inHold(t, func(t *testing.T, r *rig) {
		for key, value := range values {
			require.NoError(t, r.disk.Set(t.Context(), key, value))
		}
		r.start().settle()
		assert.Equal(t, verdict.OutcomeFailed, r.onlyVerdict().Outcome)
		assert.Equal(t, 4, r.got.Spans())
	})
}

func TestStuckTenantsDoNotHoldUpAnother(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.MetadataKeys, r.MaxBytes = []string{"tenant"}, 2<<20
		unblock := make(chan struct{})
		r.start().refuseWith(func(ctx context.Context, traces ptrace.Traces) error {
			if deliver.TenantOf(ctx, r.MetadataKeys) != "tenant=well" && len(slices.Collect(verdict.All(traces))) > 0 {
				<-unblock
			}
			return nil
		})
		runs := 0
		for _, stuck := range []string{"a", "b"} {
			for ; r.try(asTenant(stuck), ct.AgentRun(runs)...) == nil; runs++ {
				require.Less(t, runs, 10_000)
				pass(0)
			}
			pass(timing.RootWait)
		}
		for range 20 {
			require.NoError(t, r.try(asTenant("well"), ct.AgentRun(runs)...))
			runs++
			pass(timing.RootWait)
		}
		assert.Len(t, r.got.Verdicts(), 20)
		close(unblock)
		assert.Len(t, r.settle(), runs)
	})
}
