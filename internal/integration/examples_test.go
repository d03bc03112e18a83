//go:build integration

package integration

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/tracefile"
)

const poll = 100 * time.Millisecond

func inRepository(t *testing.T, path string) string {
	return filepath.Join(collectortest.Root(t), path)
}

func readExample(t *testing.T, path string) string {
	data, err := os.ReadFile(inRepository(t, "examples/"+path))
	require.NoError(t, err)
	return string(data)
}

// newExample prepares a Collector with an example's configuration, changed only in waiting less for late spans.
func newExample(t *testing.T, path string, env ...string) *collectortest.Collector {
	collector := collectortest.New(t, readExample(t, path))
	collector.Env, collector.Args = env, []string{"--set=processors::root_cause::root_wait=500ms"}
	return collector
}

// readCapture reads the spans of captured runs, named as under testdata/dialects.
func readCapture(t *testing.T, pattern string) (spans []collectortest.Span) {
	files, err := filepath.Glob(inRepository(t, "testdata/dialects/"+pattern+".otlp.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for batch, err := range tracefile.Read(files, tracefile.Options{}) {
		require.NoError(t, err)
		spans = append(spans, collectortest.Spans(batch.Traces)...)
	}
	return spans
}

func fetch(t require.TestingT, url string) string {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", body)
	return string(body)
}

func stringsOf(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}
