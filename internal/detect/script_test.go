package detect_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/story"
)

// TestScripts holds each run in testdata to its outcome, its category and, where a line is starred, its first suspect.
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		scripts, err := story.Scripts(string(file))
		require.NoError(t, err, path)
		require.NotEmpty(t, scripts, path)
		for _, s := range scripts {
			t.Run(filepath.Base(path)+"/"+s.Name, func(t *testing.T) {
				v := diagnose.Run(s.Run(), diagnose.Options{})
				require.Equal(t, s.Want, strings.TrimSpace(string(v.Outcome)+" "+v.Category), v.Suspects)
				if len(s.Culprits) > 0 {
					assert.Contains(t, s.Culprits, v.Suspects[0].SpanID, v.Suspects)
				}
			})
		}
	}
}
