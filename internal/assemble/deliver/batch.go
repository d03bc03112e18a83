package deliver

import (
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/assemble/parcel"
)

const (
	// MaxBatchBytes keeps a batch under gRPC's limit of 4 MiB, with room for what later processors add.
	// A span that is larger by itself goes alone.
	MaxBatchBytes = 3 << 20
	// framingBytes is the most that protobuf puts in front of a nested message.
	framingBytes = 6
)

// batch gathers spans, with each distinct resource and scope once.
type batch struct {
	traces    ptrace.Traces
	resources map[string]*batchResource
	bytes     int
	spans     int
}

type batchResource struct {
	ptrace.ResourceSpans
	scopes map[string]ptrace.SpanSlice
}

func newBatch() *batch {
	return &batch{traces: ptrace.NewTraces(), resources: map[string]*batchResource{}}
}

// add moves span into the batch, unless that would make it too large.
func (b *batch) add(envelope parcel.Envelope, span ptrace.Span) (added bool, err error) {
	size := new(ptrace.ProtoMarshaler).SpanSize(span) + framingBytes
	var spans ptrace.SpanSlice
	resource, hasScope := b.resources[string(envelope.Resource)], false
	if resource == nil {
		size += len(envelope.Resource) + framingBytes
	} else {
		spans, hasScope = resource.scopes[string(envelope.Scope)]
	}
	if !hasScope {
		size += len(envelope.Scope) + framingBytes
	}
	if b.spans > 0 && b.bytes+size > MaxBatchBytes {
		return false, nil
	}

	if resource == nil {
		opened, err := envelope.OpenResource()
		if err != nil {
			return false, err
		}
		resource = &batchResource{ResourceSpans: b.traces.ResourceSpans().AppendEmpty(), scopes: map[string]ptrace.SpanSlice{}}
		opened.MoveTo(resource.ResourceSpans)
		b.resources[string(envelope.Resource)] = resource
	}
	if !hasScope {
		opened, err := envelope.OpenScope()
		if err != nil {
			return false, err
		}
		scope := resource.ScopeSpans().AppendEmpty()
		opened.MoveTo(scope)
		spans = scope.Spans()
		resource.scopes[string(envelope.Scope)] = spans
	}
	span.MoveTo(spans.AppendEmpty())
	b.bytes += size
	b.spans++
	return true, nil
}
