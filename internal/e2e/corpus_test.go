//go:build integration

package e2e

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/tracefile"
	"github.com/culprit/culprit/internal/verdict"
)

// The labelled corpus is not ours to publish, so it lies beside the repository if it is there at all.
func TestRealRunsGetTheCommandsVerdicts(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(ct.Root(t), "..", "shared", "corpus", "rootcause", "*.otlp.jsonl.gz"))
	require.NoError(t, err)
	if len(files) == 0 {
		t.Skip("there is no corpus in ../shared")
	}
	want := diagnoseFiles(t, files)

	var (
		runs   [][]ct.Span
		sent   ct.Ledger
		bodies [][]byte
		size   int
	)
	for batch, err := range tracefile.Read(files, tracefile.Options{}) {
		require.NoError(t, err)
		runs = append(runs, ct.Spans(batch.Traces))
	}
	require.Len(t, want, len(runs))
	for spans := range slices.Chunk(ct.Interleave(runs, 200), 128) {
		batch := ct.Batch(spans...)
		sent.Add(batch)
		bodies = append(bodies, ct.Marshal(batch))
		size += len(bodies[len(bodies)-1])
	}

	inBothModes(t, func(t *testing.T, mode string) {
		s := start(t, mode, "root_wait: 5s")
		for _, body := range bodies {
			require.NoError(t, s.Deliver(ct.TracesPath, body, nil))
		}
		buffered := s.metric("buffer_size")
		s.awaitVerdicts(len(want))
		assert.Zero(t, s.metric("panics"))
		usage := s.Stop()

		assert.Zero(t, s.sink.Lacks(&sent), "spans lost or altered")
		assert.Equal(t, sent.Spans(), s.sink.Spans())
		assert.Len(t, s.sink.Verdicts(), len(want))
		assert.Len(t, byTrace(s.sink.Verdicts()), len(want))
		for _, v := range s.sink.Verdicts() {
			require.Equal(t, want[v.TraceID], v)
		}
		stats := s.sink.Stats()
		t.Logf("%d runs, %d spans and %d MB in; %d verdicts, %d spans, %d added spans and %d MB out, in %d requests; %d MB buffered; %s",
			len(runs), sent.Spans(), size/1e6, len(s.sink.Verdicts()), s.sink.Spans(), s.sink.VerdictSpans(), stats.Bytes/1e6, stats.Requests,
			buffered/1e6, usage)
	})

	t.Run("small buffer", func(t *testing.T) {
		inBothModes(t, func(t *testing.T, mode string) {
			s := start(t, mode, patient+", max_buffer_mib: 16")
			for _, body := range bodies {
				require.NoError(t, s.Deliver(ct.TracesPath, body, nil))
			}
			early := s.metric("early_releases")
			usage := s.Stop()
			assert.Zero(t, s.sink.Lacks(&sent), "spans lost or altered")
			assert.Len(t, byTrace(s.sink.Verdicts()), len(want))
			t.Logf("%d runs released early; %s", early, usage)
		})
	})
}

func diagnoseFiles(t *testing.T, files []string) map[string]verdict.Verdict {
	command := exec.Command(ct.Binary(t, "culprit"), append([]string{"diagnose", "--format", "json"}, files...)...)
	var stderr strings.Builder
	command.Stderr = &stderr
	records, err := command.Output()
	require.NoError(t, err, stderr.String())
	verdicts := map[string]verdict.Verdict{}
	for line := range bytes.Lines(records) {
		var v verdict.Verdict
		require.NoError(t, json.Unmarshal(line, &v))
		verdicts[v.TraceID] = v
	}
	return verdicts
}
