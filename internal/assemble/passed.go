package assemble

import (
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/dialect"
)

// The cache has two halves. When the newer is full the older is dropped, which costs nothing for each span.
const passedHalfBytes = 4 << 20

// passedSpan is a copy of a span that went by.
type passedSpan struct {
	dialect.Span
	size int
	// previous is one more than the index of the same trace's previous span in its half.
	previous int
}

// copySpans detaches spans from their batch. Those that shared a resource or a scope still do.
func copySpans(spans []dialect.Span) []passedSpan {
	const spanBytes, attributeBytes = 512, 64
	var (
		sizer        ptrace.ProtoMarshaler
		last, copied dialect.Span
		copies       = make([]passedSpan, 0, len(spans))
	)
	for _, span := range spans {
		size := spanBytes + sizer.SpanSize(span.Span) + attributeBytes*span.Span.Attributes().Len()
		if span.Resource != last.Resource {
			copied.Resource = ptrace.NewResourceSpans()
			span.Resource.Resource().CopyTo(copied.Resource.Resource())
			copied.Resource.SetSchemaUrl(span.Resource.SchemaUrl())
			size += sizer.ResourceSpansSize(copied.Resource) + attributeBytes*span.Resource.Resource().Attributes().Len()
		}
		if span.Scope != last.Scope {
			copied.Scope = ptrace.NewScopeSpans()
			span.Scope.Scope().CopyTo(copied.Scope.Scope())
			copied.Scope.SetSchemaUrl(span.Scope.SchemaUrl())
			size += sizer.ScopeSpansSize(copied.Scope)
		}
		copied.Span = ptrace.NewSpan()
		span.Span.CopyTo(copied.Span)
		copies, last = append(copies, passedSpan{Span: copied, size: size}), span
	}
	return copies
}

// passedSpans remembers the latest roots and errors of traces that were not open, in case agent spans follow.
type passedSpans struct {
	newer, older passedHalf
}

type passedHalf struct {
	spans []passedSpan
	// latest is one more than the index of each trace's last span.
	latest map[key]int
	bytes  int
}

// add reports whether spans were dropped to make room.
func (c *passedSpans) add(k key, span passedSpan) (dropped bool) {
	if span.size > passedHalfBytes {
		return true
	}
	if c.newer.bytes+span.size > passedHalfBytes {
		dropped = len(c.older.spans) > 0
		clear(c.older.spans)
		clear(c.older.latest)
		c.newer, c.older = passedHalf{spans: c.older.spans[:0], latest: c.older.latest}, c.newer
	}
	if c.newer.latest == nil {
		c.newer.latest = map[key]int{}
	}
	span.previous = c.newer.latest[k]
	c.newer.spans = append(c.newer.spans, span)
	c.newer.latest[k] = len(c.newer.spans)
	c.newer.bytes += span.size + len(k.tenant)
	return dropped
}

func (c *passedSpans) take(k key) (spans []dialect.Span) {
	for _, half := range []*passedHalf{&c.newer, &c.older} {
		for at := half.latest[k]; at > 0; at = half.spans[at-1].previous {
			spans = append(spans, half.spans[at-1].Span)
		}
		delete(half.latest, k)
	}
	return spans
}
