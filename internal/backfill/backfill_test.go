package backfill

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/backfill/tempotest"
	"github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/tracefile"
	"github.com/culprit/culprit/internal/verdict"
)

// epoch is when collectortest's run 0 begins. Run n begins n minutes later.
var epoch = time.Date(2026, 11, 2, 9, 0, 0, 0, time.UTC)

// rig is a job on the Tempo stand-in, with a clock that stands still until it is set.
type rig struct {
	Job
	t        *testing.T
	tempo    *tempotest.Tempo
	now      time.Time
	verdicts []verdict.Verdict
	troubles []error
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, tempo: tempotest.New(t), now: epoch.AddDate(1, 0, 0)}
	client, err := NewClient("Tempo", r.tempo.URL, nil)
	require.NoError(t, err)
	client.Patience = 0
	e, err := engine.New(engine.Config{}, component.TelemetrySettings{Logger: zap.NewNop()})
	require.NoError(t, err)
	r.Job = Job{
		Backend: Tempo(client), Sender: NewSender(client), Engine: e, Service: "shop", From: epoch.Add(-time.Hour), To: epoch.Add(5 * time.Hour),
		Now:        func() time.Time { return r.now },
		OnVerdict:  func(v *verdict.Verdict) { r.verdicts = append(r.verdicts, *v) },
		OnTrouble:  func(err error) { r.troubles = append(r.troubles, err) },
		OnProgress: func(time.Time, Counts) {},
	}
	return r
}

func (r *rig) storeRuns(n int) {
	for number := range n {
		r.tempo.Store(collectortest.AgentRun(number)...)
	}
}

// try runs a fresh copy of the job, as a new process would.
func (r *rig) try(ctx context.Context) (Counts, error) {
	job := r.Job
	return job.Run(ctx)
}

func (r *rig) run() Counts {
	counts, err := r.try(r.t.Context())
	require.NoError(r.t, err)
	return counts
}

func (r *rig) answer(pathPart string, status int, body string) {
	r.tempo.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
		if !strings.Contains(request.URL.Path, pathPart) {
			return false
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
		return true
	})
}

func TestItGetsPastTheLimitAndASecondRunAddsNothing(t *testing.T) {
	r := newRig(t)
	r.PageSize, r.From = 7, epoch.AddDate(0, 0, -10)
	r.storeRuns(100)
	assert.Equal(t, Counts{Traces: 100, Added: 100}, r.run())
	assert.Equal(t, Counts{Traces: 100, Kept: 100}, r.run())
	r.Revise = true
	assert.Equal(t, Counts{Traces: 100, Kept: 100}, r.run())
	received := r.tempo.Received()
	require.Len(t, received, 100)
	assert.True(t, verdict.IsAdded(received[0].Span))
	assert.Equal(t, collectortest.SpanID(1), received[0].ParentSpanID())
}

func TestMoreThanAPageInOneInstant(t *testing.T) {
	r := newRig(t)
	r.PageSize = 2
	for number := range 30 {
		spans := collectortest.AgentRun(0)
		for _, span := range spans {
			span.SetTraceID(pcommon.TraceID{15: byte(number + 1)})
		}
		r.tempo.Store(spans...)
	}
	assert.Equal(t, Counts{Traces: 30, Added: 30}, r.run())
}

func TestOnlyTheServiceAndTheRangeAreRead(t *testing.T) {
	r := newRig(t)
	r.storeRuns(10)
	r.From, r.To = epoch.Add(150*time.Second), epoch.Add(330*time.Second)
	assert.Equal(t, Counts{Traces: 3, Added: 3}, r.run())
	r.Service = `shop" || true || "\`
	assert.Equal(t, Counts{}, r.run())
}

func TestAStoredVerdictStandsUnlessRevised(t *testing.T) {
	r := newRig(t)
	r.storeRuns(1)
	r.run()
	r.tempo.Store(collectortest.LateFailure(0))
	assert.Equal(t, Counts{Traces: 1, Kept: 1}, r.run())
	r.Revise = true
	assert.Equal(t, Counts{Traces: 1, Added: 1}, r.run())
	assert.Equal(t, Counts{Traces: 1, Kept: 1}, r.run())
	require.Len(t, r.verdicts, 2)
	assert.Equal(t, []any{1, verdict.OutcomeOK, verdict.OutcomeFailed}, []any{r.verdicts[1].Revision, r.verdicts[1].PreviousOutcome, r.verdicts[1].Outcome})
}

func TestAnIncompleteRunIsRevisedOnceItEnds(t *testing.T) {
	r, spans := newRig(t), collectortest.AgentRun(0)
	r.tempo.Store(spans[:2]...)
	r.run()
	r.tempo.Store(spans[2:]...)
	assert.Equal(t, Counts{Traces: 1, Added: 1}, r.run())
	assert.Equal(t, Counts{Traces: 1, Kept: 1}, r.run())
	require.Len(t, r.verdicts, 2)
	assert.Equal(t, []verdict.Outcome{verdict.OutcomeIncomplete, verdict.OutcomeOK}, []verdict.Outcome{r.verdicts[0].Outcome, r.verdicts[1].Outcome})
}

func TestItResumesAfterAnOutage(t *testing.T) {
	r, path := newRig(t), filepath.Join(t.TempDir(), "new", "state.json")
	open := func(job string, from time.Time) *Checkpoint {
		checkpoint, err := OpenCheckpoint(path, job, from)
		require.NoError(t, err)
		return checkpoint
	}
	r.storeRuns(100)
	r.PageSize, r.Checkpoint = 10, open("job", r.From)
	r.OnProgress = func(_ time.Time, counts Counts) {
		if counts.Added >= 50 && counts.Traces == counts.Added && len(r.troubles) == 0 {
			r.troubles = append(r.troubles, errors.New("outage"))
			r.answer("/v1/traces", http.StatusServiceUnavailable, "")
		}
	}
	first, err := r.try(t.Context())
	require.ErrorIs(t, err, errUnavailable)
	assert.Equal(t, r.From, open("another job", r.From).Start())
	assert.Equal(t, r.From.Add(-time.Hour), open("job", r.From.Add(-time.Hour)).Start(), "an earlier start was not covered")

	r.tempo.Intercept(nil)
	r.Checkpoint = open("job", r.From.Add(time.Minute)) // "24h ago" has moved on.
	second := r.run()
	assert.Equal(t, 100-first.Added, second.Added)
	assert.LessOrEqual(t, second.Kept, 1)
	assert.Len(t, r.tempo.Received(), 100)
	assert.NoFileExists(t, path)

	require.NoError(t, os.WriteFile(path, []byte("my notes"), 0o600))
	_, err = OpenCheckpoint(path, "job", r.From)
	assert.ErrorContains(t, err, "is not a backfill's state")
}

func TestFollowingWaitsForTheEndAndFindsWhatCameLate(t *testing.T) {
	r := newRig(t)
	r.Follow, r.From, r.now = time.Millisecond, epoch.Add(-time.Minute), epoch.Add(30*time.Second)
	slow := collectortest.AgentRun(0)
	r.tempo.Store(slow[:3]...)
	ctx, cancel := context.WithTimeout(t.Context(), collectortest.Timeout)
	defer cancel()
	script := []func(Counts){
		func(counts Counts) {
			assert.Equal(t, Counts{Traces: 1, Running: 1}, counts)
			r.tempo.Store(collectortest.AgentRun(1)...)
			r.now = epoch.Add(2 * time.Minute)
		},
		func(counts Counts) {
			assert.Equal(t, Counts{Traces: 2, Added: 1, Running: 1}, counts)
			r.tempo.Store(slow[3]) // The root, which began long ago.
			r.now = epoch.Add(unsettled + 3*time.Minute)
			r.answer("/api/search", http.StatusBadGateway, "")
		},
		func(Counts) {},
		func(Counts) { cancel() },
	}
	r.OnProgress = func(_ time.Time, counts Counts) {
		script[0](counts)
		script = script[1:]
	}
	r.OnTrouble = func(err error) {
		r.troubles = append(r.troubles, err)
		r.tempo.Intercept(nil)
	}
	counts, err := r.try(ctx)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, Counts{Traces: 2, Added: 2}, counts)
	assert.Len(t, r.tempo.Received(), 2)
	assert.Len(t, r.troubles, 1)
	assert.Equal(t, verdict.OutcomeOK, r.verdicts[1].Outcome)
}

func TestAConversationIsFollowedAcrossWindowsAndInterruptions(t *testing.T) {
	r := newRig(t)
	first := story.New("Find my order.").Turn(1).Call("find_order", `{}`, `{"id":"A-1042","total":184.5}`).Say("Found it.").Traces()
	second := story.New("What was the total?").Turn(200).Call("ping", `{}`, "pong").Say("The total of A-1042 was 184.50.").Traces()
	r.tempo.Store(collectortest.Spans(first, second)...)
	r.From = collectortest.Spans(first)[0].StartTimestamp().AsTime()
	r.To = r.From.Add(5 * time.Hour)
	r.run()

	together, alone := offline.NewPool(r.Engine), offline.NewPool(r.Engine)
	together.AddTraces(first)
	together.AddTraces(second)
	alone.AddTraces(second)
	require.Len(t, r.verdicts, 2)
	assert.Equal(t, together.Diagnose()[1].Verdict, r.verdicts[1])
	assert.NotEqual(t, alone.Diagnose()[0].Verdict, r.verdicts[1])

	resumed, path := newRig(t), filepath.Join(t.TempDir(), "state.json")
	resumed.tempo.Store(collectortest.Spans(first, second)...)
	resumed.From, resumed.To = r.From, r.To
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	resumed.OnProgress = func(time.Time, Counts) { interrupt() }
	for _, ctx := range []context.Context{ctx, t.Context()} {
		var err error
		resumed.Checkpoint, err = OpenCheckpoint(path, "job", resumed.From)
		require.NoError(t, err)
		counts, err := resumed.try(ctx)
		require.Equal(t, ctx.Err(), err)
		assert.Equal(t, Counts{Traces: 1, Added: 1}, counts)
	}
	assert.Equal(t, r.verdicts, resumed.verdicts, "an interruption changes no verdict")
}

func TestATraceThatCannotBeHadWholeIsNamedAndTheRestGoOn(t *testing.T) {
	for name, answer := range map[string]struct {
		status int
		body   string
	}{
		"expired":   {http.StatusNotFound, ""},
		"empty":     {http.StatusOK, `{"trace":{},"metrics":{}}`},
		"too large": {http.StatusUnprocessableEntity, "trace exceeds max size"},
		"partial":   {http.StatusOK, `{"status":"PARTIAL","message":"too large","trace":{"resourceSpans":[]}}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.storeRuns(3)
			r.answer(collectortest.TraceID(1).String(), answer.status, answer.body)
			assert.Equal(t, Counts{Traces: 3, Added: 2, Unreadable: 1}, r.run())
			require.Len(t, r.troubles, 1)
			assert.ErrorContains(t, r.troubles[0], collectortest.TraceID(1).String())
		})
	}
}

// bulky is a backend whose traces fit in a reply only a minute at a time.
type bulky struct{ Backend }

func (b bulky) search(ctx context.Context, service string, from, to time.Time, limit int) (page, error) {
	if to.Sub(from) > time.Minute {
		return page{}, errTooLarge
	}
	return b.Backend.search(ctx, service, from, to, limit)
}

func TestAReplyThatIsTooLargeNarrowsTheSearch(t *testing.T) {
	r := newRig(t)
	r.Backend, r.From, r.To = bulky{r.Backend}, epoch, epoch.Add(5*time.Minute)
	r.storeRuns(3)
	assert.Equal(t, Counts{Traces: 3, Added: 3}, r.run())
}

func TestATempoWithoutTheSecondAPI(t *testing.T) {
	r := newRig(t)
	r.storeRuns(2)
	r.answer("/api/v2/", http.StatusNotFound, "404 page not found")
	assert.Equal(t, Counts{Traces: 2, Added: 2}, r.run())
}

func TestRejectedVerdictsAreCounted(t *testing.T) {
	r := newRig(t)
	r.storeRuns(1)
	response := ptraceotlp.NewExportResponse()
	response.PartialSuccess().SetRejectedSpans(1)
	response.PartialSuccess().SetErrorMessage("too old")
	body, err := response.MarshalProto()
	require.NoError(t, err)
	r.answer("/v1/traces", http.StatusOK, string(body))
	assert.Equal(t, Counts{Traces: 1, Added: 1, Rejected: 1}, r.run())
	assert.ErrorContains(t, errors.Join(r.troubles...), "rejected 1 of 1 verdicts: too old")
}

func TestARealTempoExport(t *testing.T) {
	export, err := os.ReadFile(filepath.Join(collectortest.Root(t), "..", "shared", "corpus", "wild", "original", "kagent-tempo.json"))
	if err != nil {
		t.Skip(err)
	}
	batch, err := tracefile.DecodeAll("export", strings.NewReader(string(export)))
	require.NoError(t, err)
	r, spans := newRig(t), collectortest.Spans(batch.Traces)
	r.tempo.Store(spans...)
	r.answer("/api/v2/traces/", http.StatusOK, string(export))
	r.Service, r.From = "kagent-controller", spans[0].StartTimestamp().AsTime().Add(-time.Hour)
	r.To = r.From.Add(2 * time.Hour)
	assert.Equal(t, Counts{Traces: 1, Added: 1}, r.run())

	file := offline.NewPool(r.Engine)
	file.AddTraces(batch.Traces)
	assert.Equal(t, []verdict.Verdict{file.Diagnose()[0].Verdict}, r.verdicts)
}

// Tempo cuts long attributes, and with them the JSON of messages. That must not read as a fault of the agent's.
func TestCutAttributesDoNotFailAHealthyRun(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(collectortest.Root(t), "testdata", "dialects", "*", "*healthy.otlp.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		r := newRig(t)
		for batch, err := range tracefile.Read([]string{file}, tracefile.Options{}) {
			require.NoError(t, err)
			for _, span := range collectortest.Spans(batch.Traces) {
				span.Resource.Resource().Attributes().PutStr("service.name", r.Service)
				r.tempo.Store(span)
				r.From, r.To = span.StartTimestamp().AsTime().Add(-time.Minute), span.EndTimestamp().AsTime().Add(time.Minute)
			}
		}
		r.now = r.To.AddDate(0, 0, 1)
		r.run()
		assert.NotEmpty(t, r.verdicts, file)
		for _, v := range r.verdicts {
			assert.NotEqual(t, verdict.OutcomeFailed, v.Outcome, "%s: %s", file, v.Summary)
		}
	}
}

func TestResumedFollowingWaitsForTheBackend(t *testing.T) {
	r := newRig(t)
	var err error
	r.Checkpoint, err = OpenCheckpoint(filepath.Join(t.TempDir(), "state.json"), "job", r.From)
	require.NoError(t, err)
	require.NoError(t, r.Checkpoint.save(epoch, r.From))
	r.Follow = time.Millisecond
	r.answer("/api/search", http.StatusBadGateway, "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.OnTrouble = func(error) { r.tempo.Intercept(nil) }
	r.OnProgress = func(time.Time, Counts) { cancel() }
	_, err = r.try(ctx)
	require.ErrorIs(t, err, context.Canceled)
}

func TestVerdictsAreSentAgainOnlyAsOTLPAllows(t *testing.T) {
	for status, again := range map[int]bool{http.StatusServiceUnavailable: true, http.StatusInternalServerError: false} {
		r := newRig(t)
		r.storeRuns(1)
		r.answer("/v1/traces", status, "")
		_, err := r.try(t.Context())
		require.Error(t, err)
		assert.Equal(t, again, errors.Is(err, errUnavailable), status)
	}
}
