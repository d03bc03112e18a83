package parcel

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/collectortest"
)

func packAll(traces ptrace.Traces) Parcel {
	all := collectortest.Spans(traces)
	var spans []ptrace.Span
	for _, span := range all {
		spans = append(spans, span.Span)
	}
	return Pack(EnvelopeOf(all[0].Resource, all[0].Scope), spans)
}

func TestRoundTrip(t *testing.T) {
	traces := collectortest.Batch(collectortest.FailedRun(1)...)
	first := collectortest.Spans(traces)[0]
	first.Resource.Resource().SetDroppedAttributesCount(3)
	first.Scope.SetSchemaUrl("https://example.com/schema")
	first.Scope.Scope().Attributes().PutEmptyBytes("bytes").FromRaw([]byte{0, 0xff})
	first.Attributes().PutStr("not UTF-8", "\xff\xfe")
	first.Attributes().PutEmptyBytes("bytes").FromRaw([]byte{1, 2, 3})
	first.Links().AppendEmpty().TraceState().FromRaw("a=b")
	want := collectortest.Marshal(traces)

	packed := packAll(traces)
	assert.Equal(t, want, collectortest.Marshal(traces), "packing gives the spans back")
	assert.InDelta(t, len(want), packed.WireSize(), 20)

	parsed, resource, err := Parse(packed.Bytes())
	require.NoError(t, err)
	assert.Equal(t, packed.SpanIDs, parsed.SpanIDs)
	packAll(collectortest.Batch(collectortest.ToolStep(2, 2, 2000))) // Reuses the scratch space.
	got := ptrace.NewTraces()
	resource.MoveTo(got.ResourceSpans().AppendEmpty())
	assert.Equal(t, want, collectortest.Marshal(got))
}

func TestWhatCanBePackedCanBeOpened(t *testing.T) {
	places := map[string]func(collectortest.Span) pcommon.Map{
		"span":     func(s collectortest.Span) pcommon.Map { return s.Attributes() },
		"event":    func(s collectortest.Span) pcommon.Map { return s.Events().AppendEmpty().Attributes() },
		"link":     func(s collectortest.Span) pcommon.Map { return s.Links().AppendEmpty().Attributes() },
		"scope":    func(s collectortest.Span) pcommon.Map { return s.Scope.Scope().Attributes() },
		"resource": func(s collectortest.Span) pcommon.Map { return s.Resource.Resource().Attributes() },
	}
	for name, place := range places {
		for depth, fits := range map[int]bool{MaxDepth: true, MaxDepth + 1: false} {
			span := collectortest.AgentRun(1)[0]
			attrs := place(span)
			for range depth {
				attrs = attrs.PutEmptyMap("in")
			}
			attrs.PutStr("leaf", "x")
			require.Equal(t, fits, CanPack(span.Span) && CanPackEnvelope(span.Resource, span.Scope), "%s at depth %d", name, depth)
			if fits {
				packed := packAll(collectortest.Batch(span))
				_, _, err := Parse(packed.Bytes())
				require.NoError(t, err, name)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	packed := packAll(collectortest.Batch(collectortest.AgentRun(1)...))
	f.Add(packed.Bytes())
	f.Add(packed.Bytes()[:len(packed.Bytes())/2])
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := split(data); err == nil && p.WireSize() > 1<<20 {
			t.Skip("the journal's checksum keeps a made-up length from getting here")
		}
		parsed, resource, err := Parse(data)
		if err != nil {
			require.ErrorIs(t, err, errMalformed)
			return
		}
		assert.NotEmpty(t, parsed.SpanIDs)
		assert.Equal(t, 1, resource.ScopeSpans().Len())
	})
}
