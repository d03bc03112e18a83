package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDemoPrintsWhatTheReadmeShows(t *testing.T) {
	var out strings.Builder
	require.NoError(t, demo("../../bin/otelcol-culprit", &out))
	assert.Equal(t, []string{"OK", "RECOVERED", "FAILED", "FAILED"}, regexp.MustCompile(`(?m)^[A-Z]+`).FindAllString(out.String(), -1))

	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	shown := regexp.MustCompile("(?s)```text\n(.*?)```").FindSubmatch(readme)
	require.NotNil(t, shown)
	ids := regexp.MustCompile(`[0-9a-f]{16,}`)
	assert.Contains(t, ids.ReplaceAllString(out.String(), "ID"), ids.ReplaceAllString(string(shown[1]), "ID"))
}
