package tracefile

import (
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// request is one line of OTLP JSON with one span.
func request(name string) string {
	return fmt.Sprintf(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"000102030405060708090a0b0c0d0eff",`+
		`"spanId":"00010203040506ff","name":%q,"kind":3,"attributes":[{"key":"text","value":{"stringValue":"é \"}\\"}}]}]}]}]}`, name)
}

func spansOf(traces ptrace.Traces) (spans []ptrace.Span) {
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// collect returns the names of the spans, and the messages.
func collect(t *testing.T, results iter.Seq2[Batch, error]) (names, messages []string) {
	t.Helper()
	for batch, err := range results {
		if err != nil {
			require.IsType(t, &Error{}, err)
			require.True(t, batch.empty())
			messages = append(messages, err.Error())
		}
		for _, span := range spansOf(batch.Traces) {
			names = append(names, span.Name())
		}
	}
	return names, messages
}

func decodeText(t *testing.T, text string) (names, messages []string) {
	t.Helper()
	return collect(t, Decode("f", strings.NewReader(text)))
}

func readFile(t *testing.T, path string) Batch {
	t.Helper()
	all := newBatch()
	for batch, err := range Read([]string{path}, Options{}) {
		require.NoError(t, err)
		batch.moveTo(all)
	}
	return all
}
