package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/verdict"
)

const captures = "../../testdata/dialects/"

type result struct {
	status         int
	stdout, stderr string
}

func culprit(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	status := execute(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func (r result) verdicts(t *testing.T) (verdicts []verdict.Verdict) {
	t.Helper()
	for line := range strings.Lines(r.stdout) {
		var v verdict.Verdict
		require.NoError(t, json.Unmarshal([]byte(line), &v))
		verdicts = append(verdicts, v)
	}
	return verdicts
}

func tempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
