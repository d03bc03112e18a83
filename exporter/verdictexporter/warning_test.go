package verdictexporter

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/verdict"
)

func TestWarningsAreSentOnlyOnRequest(t *testing.T) {
	final, warning := failed(1), verdict.Warning{Step: 7, Similarity: 0.9, Evidence: "evidence", Note: "note"}.Record()
	warning.TraceID, warning.SpanID, warning.Time, warning.Service, warning.Agent = final.TraceID, final.SpanID, final.Time, final.Service, final.Agent
	for filter, want := range map[string][]verdict.Verdict{
		"{}":                                    {final},
		"{warnings: true, outcomes: [failed]}":  {warning, final},
		"{warnings: true, services: [billing]}": {},
	} {
		path := filepath.Join(t.TempDir(), "verdicts.jsonl")
		start(t, toFile(path)+noQueue+"\nfilter: "+filter).export(warning, warning, final)
		assert.Equal(t, linesOf(t, want...), read(t, path), filter)
	}
}
