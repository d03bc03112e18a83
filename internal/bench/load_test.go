//go:build bench

package bench

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.uber.org/zap"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/tracefile"
)

const (
	interleaved  = 200
	requestSpans = 128
	// Without a corpus, the captures are copied until they come to this much.
	multipliedBytes = 100e6
)

// load is what one measurement sends.
type load struct {
	requests           [][]byte
	runs, spans, bytes int
}

func newLoad(traces [][]ct.Span, atOnce, perRequest int) *load {
	l := &load{runs: len(traces)}
	for spans := range slices.Chunk(ct.Interleave(traces, atOnce), perRequest) {
		body := ct.Marshal(ct.Batch(spans...))
		l.requests, l.spans, l.bytes = append(l.requests, body), l.spans+len(spans), l.bytes+len(body)
	}
	return l
}

// plainLoad has no agent step. Its spans are small and its requests full, so that a cost for each span shows.
func plainLoad() *load {
	const count, spansEach, fullRequest = 40_000, 10, 512
	traces := make([][]ct.Span, count)
	for i := range traces {
		traces[i] = ct.PlainTrace(i+1, spansEach)
	}
	l := newLoad(traces, interleaved, fullRequest)
	l.runs = 0
	return l
}

// shape describes made-up runs, of which so many are open at a time.
type shape struct {
	runs, steps, messageBytes, open int
}

func (s shape) load() *load {
	runs := make([][]ct.Span, s.runs)
	for i := range runs {
		script := newScript(i + 1)
		script.followOrders(s.steps, s.messageBytes)
		runs[i] = script.end()
	}
	return newLoad(runs, s.open, requestSpans)
}

// realRuns returns the runs of $CORPUS, or else of testdata, and says which.
func realRuns(tb testing.TB) (runs [][]ct.Span, origin string) {
	if corpus := os.Getenv("CORPUS"); corpus != "" {
		if _, err := os.Stat(filepath.Join(corpus, "rootcause")); err == nil {
			corpus = filepath.Join(corpus, "rootcause")
		}
		return readRuns(tb, corpus), corpus
	}
	captures := readRuns(tb, filepath.Join(ct.Root(tb), "testdata"))
	for range multipliedBytes / newLoad(captures, 1, requestSpans).bytes {
		for _, capture := range captures {
			runs = append(runs, renumbered(capture, len(runs)+1))
		}
	}
	return runs, "the captures in testdata, multiplied (set CORPUS for runs that all differ)"
}

// readRuns returns the traces under dir that have an agent step, each in the order in which an SDK sends its spans.
func readRuns(tb testing.TB, dir string) (runs [][]ct.Span) {
	var files []string
	require.NoError(tb, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if name := filepath.Base(path); strings.Contains(name, ".json") && !strings.Contains(name, "labels.") && !strings.HasPrefix(name, "expected.") {
			files = append(files, path)
		}
		return err
	}))
	all, byTrace := newPool(tb), map[pcommon.TraceID][]ct.Span{}
	for batch, err := range tracefile.Read(files, tracefile.Options{}) {
		require.NoError(tb, err)
		all.AddTraces(batch.Traces)
		for _, span := range ct.Spans(batch.Traces) {
			byTrace[span.TraceID()] = append(byTrace[span.TraceID()], span)
		}
	}
	for _, result := range all.Runs() {
		spans := byTrace[pcommon.TraceID(result.Run.TraceID)]
		slices.SortStableFunc(spans, func(a, b ct.Span) int { return cmp.Compare(a.EndTimestamp(), b.EndTimestamp()) })
		runs = append(runs, spans)
	}
	require.NotEmpty(tb, runs, "%s holds no agent run", dir)
	return runs
}

func renumbered(run []ct.Span, number int) []ct.Span {
	copies := ct.Spans(ct.Batch(run...))
	setNumber(copies, number)
	return copies
}

func newPool(tb testing.TB) *offline.Pool {
	e, err := engine.New(engine.Config{}, component.TelemetrySettings{Logger: zap.NewNop()})
	require.NoError(tb, err)
	return offline.NewPool(e)
}
