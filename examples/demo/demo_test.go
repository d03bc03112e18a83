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

func TestTheSecondFailureIsToldTheFix(t *testing.T) {
	var out strings.Builder
	require.NoError(t, demoMemory("../../bin/otelcol-culprit", &out))
	before, after, found := strings.Cut(out.String(), "# The same mistake")
	require.True(t, found)
	assert.NotContains(t, before, "  fix  ")
	assert.Contains(t, before, "There is no evidence yet")
	assert.Contains(t, after, "  fix       put today's date in the prompt: worked 1 time of 1, confidence: low")
	assert.Contains(t, after, "  avoid     retry the call: never worked in 1 try")
}
