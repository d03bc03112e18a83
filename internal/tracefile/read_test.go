package tracefile

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func TestFoldersGiveTheirTracesInOrder(t *testing.T) {
	inFolder(t, map[string]string{
		"d/1.jsonl": request("a"), "d/2/run.gz": gzipped(request("b")), "d/3": protobuf(request("c")),
		"d/.hidden.json": request("no"), "d/.git/x.json": request("no"), "d/README.md": request("no"),
		"d/empty.jsonl": "", "d/notes.txt": "words\n[\n", "d/expected.jsonl": `{"trace_id":"1","span_id":"2","failed":true}`,
	})
	names, messages := collect(t, Read([]string{"d", "-"}, Options{Stdin: strings.NewReader(request("d"))}))
	assert.Equal(t, []string{"a", "b", "c", "d"}, names)
	assert.Empty(t, messages)
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	inFolder(t, map[string]string{
		"d/cut.json": request("x")[:50], "d/zipkin.json": `[{"traceId":"1","id":"2"}]`, "d/ok.json": request("a"),
		"docs/notes.txt": "words", "all.zip": "PK\x03\x04",
	})
	names, messages := collect(t, Read([]string{"d", "docs", "docs/notes.txt", "all.zip", "d/ok.json"}, Options{}))
	assert.Equal(t, []string{"a", "a"}, names)
	assert.Equal(t, []string{
		filepath.Join("d", "cut.json") + ":1: " + errCut.Error(),
		filepath.Join("d", "zipkin.json") + ":1: " + errForeign.Error(),
		"docs: no traces found",
		"docs/notes.txt:1: no traces found: not a JSON object",
		"all.zip: this is an archive; unpack it and name the folder",
	}, messages)

	var errs []error
	for _, err := range Read([]string{"absent"}, Options{}) {
		errs = append(errs, err)
	}
	require.Len(t, errs, 1)
	assert.ErrorIs(t, errs[0], os.ErrNotExist)
}

func TestOrderProgressAndStoppingEarly(t *testing.T) {
	var want []string
	var text strings.Builder
	for i := range 4 * aheadDocuments {
		want = append(want, strconv.Itoa(i)+strings.Repeat("x", i%7*500))
		text.WriteString(request(want[i]) + "\n")
	}
	inFolder(t, map[string]string{"f": text.String()})
	var last int64
	names, _ := collect(t, Read([]string{"f"}, Options{Progress: func(done, total int64) {
		assert.EqualValues(t, text.Len(), total)
		assert.GreaterOrEqual(t, done, last)
		last = done
	}}))
	assert.Equal(t, want, names)
	assert.EqualValues(t, text.Len(), last)

	for batch, err := range Read([]string{"f", "f"}, Options{}) {
		require.NoError(t, err)
		assert.Equal(t, "0", spansOf(batch.Traces)[0].Name())
		break // The runtime panics if Read yields again.
	}
}

// BenchmarkJSONLines sets the reader beside pdata's decoder alone. With -cpu 1 the ratio is one of CPU time.
func BenchmarkJSONLines(b *testing.B) {
	var text strings.Builder
	for _, path := range must(filepath.Glob("../../testdata/dialects/*/*.otlp.jsonl")) {
		text.Write(must(os.ReadFile(path)))
	}
	b.Run("tracefile", func(b *testing.B) {
		b.SetBytes(int64(text.Len()))
		for b.Loop() {
			for _, err := range Decode("f", strings.NewReader(text.String())) {
				require.NoError(b, err)
			}
		}
	})
	b.Run("pdata", func(b *testing.B) {
		data := []byte(text.String())
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			for line := range bytes.Lines(data) {
				must((&ptrace.JSONUnmarshaler{}).UnmarshalTraces(line))
			}
		}
	})
}

func TestAResourceDoesNotKeepItsDocumentAlive(t *testing.T) {
	const size = 8 << 20
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	text := `{"trace_id":"1","span_id":"2","start_time":1,"resource":{"service.name":"a","hosts":["b"]},"attributes":{"text":"` +
		strings.Repeat("x", size) + `"}}`
	before, kept := heap(), pcommon.NewResource()
	must(DecodeAll("f", strings.NewReader(text))).Traces.ResourceSpans().At(0).Resource().CopyTo(kept)
	assert.Eventually(t, func() bool { return heap()-before < size/2 }, 10*time.Second, 10*time.Millisecond)
	assert.Equal(t, map[string]any{"service.name": "a", "hosts": []any{"b"}}, kept.Attributes().AsRaw())
	runtime.KeepAlive(text)
}
