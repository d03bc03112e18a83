package verdictexporter

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFileIsPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "verdicts.jsonl")
	start(t, toFile(path))
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

func TestPartialWriteLeavesNoBrokenLine(t *testing.T) {
	const sizeLimit = 1 << 20 // Far above the log that `go test` keeps of this process, to which it also applies.
	path := filepath.Join(t.TempDir(), "verdicts.jsonl")
	verdicts := failedRuns(3000)
	e := start(t, toFile(path)+noQueue)
	e.export(verdicts[0])

	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: sizeLimit, Max: usual.Max}))
	err := e.ConsumeTraces(t.Context(), spansOf(verdicts[1:]...))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.ErrorIs(t, err, syscall.EFBIG)
	require.Equal(t, linesOf(t, verdicts[0]), read(t, path))

	e.export(verdicts[1:]...)
	assert.Equal(t, linesOf(t, verdicts...), read(t, path))
}
