//go:build bench

package bench

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/backfill/tempotest"
	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

// input is so many runs, made of copies of the real ones.
type input struct {
	real  [][]ct.Span
	count int
}

// runs gives each copy a trace id of its own, in place: a run is valid until its next copy.
func (in input) runs(yield func([]ct.Span) bool) {
	for i := range in.count {
		spans := in.real[i%len(in.real)]
		setNumber(spans, i+1)
		if !yield(spans) {
			return
		}
	}
}

func setNumber(spans []ct.Span, number int) {
	id := spans[0].TraceID()
	binary.BigEndian.PutUint64(id[:], uint64(number))
	for _, span := range spans {
		span.SetTraceID(id)
	}
}

func writeRuns(t *testing.T, path string, runs iter.Seq[[]ct.Span], as format) (size int) {
	file, err := os.Create(path)
	require.NoError(t, err)
	defer file.Close()
	out := bufio.NewWriter(file)
	for spans := range runs {
		n, _ := out.Write(as(spans)) // Flush reports it.
		size += n
	}
	require.NoError(t, out.Flush())
	return size
}

// TestInterfaces times what users call on one run, on all the real runs, and on ten copies of them.
// It asserts no time, and fails only if work is left undone.
func TestInterfaces(t *testing.T) {
	runs, origin := realRuns(t)
	var names []string
	cells := map[string]*[3]string{}
	for column, count := range []int{1, len(runs), 10 * len(runs)} {
		in := input{runs, count}
		times := *repeats
		if count > len(runs) {
			times = 1
		}
		record := func(name string, measure func() sample) {
			var s subject
			for range times {
				s.samples = append(s.samples, measure())
			}
			if cells[name] == nil {
				names, cells[name] = append(names, name), &[3]string{"\t\t\t", "\t\t\t", "\t\t\t"}
			}
			cells[name][column] = fmt.Sprintf("\t%s\t%s\t%s", cell("%.2f", s.cpu()), cell("%.2f", s.wall()), cell("%.0f", s.peakMB()))
		}
		t.Run(fmt.Sprint("files/", count), func(t *testing.T) { timeFileCommands(t, in, record) })
		t.Run(fmt.Sprint("backfill/", count), func(t *testing.T) { timeBackfill(t, in, record) })
		t.Run(fmt.Sprint("collector/", count), func(t *testing.T) {
			times = 1
			record("Collector, all features", func() sample { return fullCollector(t, in) })
		})
	}

	fmt.Printf("\nRuns from %s, on %d cores\n", origin, runtime.NumCPU())
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\t1 run:\t\t\t%d runs:\t\t\t%d runs:\t\t\n", len(runs), 10*len(runs))
	fmt.Fprintf(table, "%s\n", strings.Repeat("\tCPU s\tWall s\tPeak MB", 3))
	for _, name := range names {
		fmt.Fprintln(table, name+strings.Join(cells[name][:], ""))
	}
	require.NoError(t, table.Flush())
}

type recorder func(name string, measure func() sample)

// culprit measures the command, which must print at least so many lines.
func culprit(t *testing.T, lines int, args ...string) func() sample {
	return func() sample {
		used, output := command(t, ct.Binary(t, "culprit"), args...)
		require.GreaterOrEqual(t, bytes.Count(output, []byte("\n")), lines, args)
		return used
	}
}

func timeFileCommands(t *testing.T, in input, record recorder) {
	dir := t.TempDir()
	file := filepath.Join(dir, "runs.json")
	for _, f := range []struct {
		name string
		as   format
	}{
		{"OTLP protobuf", asProtobuf},
		{"Jaeger", asJaeger},
		{"Tempo", asTempo},
		{"console", asConsole},
		{"gzipped OTLP JSON", asGzippedJSON},
		{"OTLP JSON", asJSON}, // The other commands read this one.
	} {
		writeRuns(t, file, in.runs, f.as)
		record("diagnose, from "+f.name, culprit(t, in.count, "diagnose", "--format", "json", file))
	}
	for _, output := range []string{"text", "html", "otlp"} {
		record("diagnose --format "+output, culprit(t, in.count, "diagnose", "--format", output, file))
	}
	record("steps", culprit(t, in.count, "steps", file))
	record("landscape", culprit(t, 1, "landscape", file))

	// The labels are made up, which changes the scores and not the work.
	writeRuns(t, filepath.Join(dir, "labels.jsonl"), in.runs, func(spans []ct.Span) []byte {
		return marshal(object{"trace_id": spans[0].TraceID().String(), "failed": true, "root_cause_span_ids": []string{spans[0].SpanID().String()}}, "")
	})
	record("eval", culprit(t, 1, "eval", dir))
}

// timeBackfill reads the first run's service. The stand-in for Tempo cuts long values, as Tempo does.
func timeBackfill(t *testing.T, in input, record recorder) {
	tempo, name := tempotest.New(t), service(in.real[0][0])
	from, to, count := time.Now(), time.Time{}, 0
	for spans := range in.runs {
		if service(spans[0]) == name {
			tempo.Store(spans...)
			start := spans[0].StartTimestamp().AsTime()
			from, to, count = slices.MinFunc([]time.Time{from, start}, time.Time.Compare), slices.MaxFunc([]time.Time{to, start}, time.Time.Compare), count+1
		}
	}
	record("backfill --dry-run", culprit(t, count, "backfill", "--tempo", tempo.URL, "--service", name, "--dry-run",
		"--from", from.Add(-time.Hour).Format(time.RFC3339), "--to", to.Add(time.Hour).Format(time.RFC3339)))
}

const allFeatures = `--config=yaml:{
  processors: {root_cause: {root_wait: 1s, idle_timeout: 1s, storage: file_storage, memory: root_cause_memory, warning_spans: true}},
  exporters: {verdict: {file: {path: verdicts.jsonl}, filter: {warnings: true}}},
  extensions: {root_cause_memory: {endpoint: "${env:SPARE_ENDPOINT}", landscapes: {interval: 1s}}},
  service: {extensions: [file_storage, root_cause_memory], pipelines: {traces: {exporters: [otlp_http, verdict]}}}}`

// fullCollector holds spans in a journal, remembers runs, exports verdicts and checks steps against traps.
// It first learns those from one copy of the real runs, whose CPU is not counted.
func fullCollector(t *testing.T, in input) sample {
	var verdicts atomic.Int64
	sink := ct.NewSink(t)
	sink.Handle(func(traces ptrace.Traces, _ http.Header) {
		for v := range verdict.All(traces) {
			if v.Revision == verdict.New().Revision {
				verdicts.Add(1)
			}
		}
	})
	c := ct.New(t, ct.Pipeline{Processors: "root_cause:", TracesOnly: true}.Config(sink))
	c.Args = []string{allFeatures}
	c.Start()

	const memory = "otelcol_extension_root_cause_memory_"
	sent := 0
	send := func(count int) {
		for ; count > 0; count -= len(in.real) {
			runs := in.real[:min(count, len(in.real))]
			for _, spans := range runs {
				sent++
				setNumber(spans, sent)
			}
			for _, body := range newLoad(runs, interleaved, requestSpans).requests {
				require.NoError(t, c.Deliver(ct.TracesPath, body, nil))
			}
		}
		require.Eventually(t, func() bool {
			return int(verdicts.Load()) >= sent && int(c.Metric(memory+"stored_runs")+c.Metric(memory+"dropped_runs")) >= sent
		}, ct.Timeout, 500*time.Millisecond, "not all was diagnosed and remembered")
		time.Sleep(3 * time.Second) // Advice and traps are worked out in the background.
	}
	send(len(in.real))
	before := c.Usage()
	send(in.count)
	after := c.Usage()
	fmt.Printf("After %d runs the Collector had %d traps, and its memory had dropped %.0f runs\n", sent, traps(t, c), c.Metric(memory+"dropped_runs"))
	c.Stop()
	return sample{cpu: (after.CPU - before.CPU).Seconds(), peakMB: float64(after.PeakRSS) / 1e6}
}

func traps(t *testing.T, c *ct.Collector) int {
	response, err := http.Get("http://" + c.SpareAddress() + "/api/v1/landscapes")
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return bytes.Count(body, []byte(`"trap":true`))
}
