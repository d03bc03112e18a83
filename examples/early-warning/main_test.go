package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/collectortest"
)

func TestTheWarnedAgentGetsOutOfTheTrap(t *testing.T) {
	config, err := os.ReadFile("collector.yaml")
	require.NoError(t, err)
	collector := collectortest.Start(t, strings.NewReplacer("localhost:4318", "${env:OTLP_HTTP}", "localhost:4380", "${env:SPARE_ENDPOINT}").Replace(string(config)))
	memory := "http://" + collector.SpareAddress()
	var out strings.Builder
	require.NoError(t, show(t.Context(), "http://"+collector.HTTPAddress(), memory, &out))
	t.Log(out.String())
	assert.Equal(t, []string{"WARNING", "restore_order", "result: pass", "result: pass", "result: fail"},
		regexp.MustCompile(`WARNING|restore_order|result: [a-z]+|could not`).FindAllString(out.String(), -1))

	response, err := http.Get(memory + "/landscapes")
	require.NoError(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(page), "runs that called <code>cancel_order</code>")

	collector.Stop()
	records, err := os.ReadFile(filepath.Join(collector.Dir, "verdicts.jsonl"))
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(string(records), `"warning":{"step":`), "the run left alone was sent whole, when it was too late to warn")
	assert.Equal(t, 15+1, strings.Count(string(records), "\n"))
}
