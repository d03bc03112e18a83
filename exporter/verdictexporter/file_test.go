package verdictexporter

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
)

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func toFile(path string) string { return "file: {path: '" + path + "'}" }

const noQueue = "\nsending_queue: {enabled: false}\nretry_on_failure: {enabled: false}"

func TestFileGetsEveryRecordInOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "verdicts.jsonl")
	verdicts := append(failedRuns(100), failed(101, healthy))
	e := start(t, toFile(path))
	for _, v := range verdicts {
		e.export(v)
	}
	e.stop()
	assert.Equal(t, linesOf(t, verdicts...), read(t, path))
}

func TestFileGoesOnAfterALineCutByACrash(t *testing.T) {
	path := filepath.Join(t.TempDir(), "verdicts.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(`{"sche`), 0o600))
	for n := range 2 {
		e := start(t, toFile(path))
		e.export(failed(n))
		e.stop()
	}
	assert.Equal(t, "{\"sche\n"+linesOf(t, failed(0), failed(1)), read(t, path))
}

func TestFileCanBeRotated(t *testing.T) {
	path := filepath.Join(t.TempDir(), "verdicts.jsonl")
	e := start(t, toFile(path)+noQueue)
	e.export(failed(1))
	require.NoError(t, os.Rename(path, path+".1"))
	e.export(failed(2))
	assert.Equal(t, linesOf(t, failed(2)), read(t, path))
}

func TestUnwritableFileFailsStartUp(t *testing.T) {
	e, _ := create(t, toFile(t.TempDir()))
	require.ErrorContains(t, e.Start(t.Context(), componenttest.NewNopHost()), "file.path")
	require.NoError(t, e.Shutdown(t.Context()))
}
