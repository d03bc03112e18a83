// Package parcel keeps spans as compressed bytes while they are held. The same bytes serve memory and the journal.
package parcel

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"google.golang.org/protobuf/encoding/protowire"
)

// overheadBytes stands for a Parcel's own fields and its key in the journal.
const overheadBytes = 160

var errMalformed = errors.New("malformed parcel")

// Envelope is what surrounds a span. Each field is an OTLP traces message that holds nothing else.
type Envelope struct {
	Resource, Scope []byte
}

// Parcel holds spans of one trace that share a resource and a scope. It never changes.
type Parcel struct {
	Envelope
	// SpanIDs are those of the spans, in order.
	SpanIDs []pcommon.SpanID

	spans []byte // an OTLP traces message, as a Snappy block
	data  []byte // the envelope and the spans, which both point into it
}

// EnvelopeOf encodes a resource and a scope without their spans.
func EnvelopeOf(resource ptrace.ResourceSpans, scope ptrace.ScopeSpans) Envelope {
	onlyResource := ptrace.NewTraces()
	resourceCopy := onlyResource.ResourceSpans().AppendEmpty()
	resource.Resource().CopyTo(resourceCopy.Resource())
	resourceCopy.SetSchemaUrl(resource.SchemaUrl())

	onlyScope, scopeCopy := bare()
	scope.Scope().CopyTo(scopeCopy.Scope())
	scopeCopy.SetSchemaUrl(scope.SchemaUrl())
	return Envelope{Resource: marshal(onlyResource), Scope: marshal(onlyScope)}
}

// Equal reports whether two envelopes are the same, byte for byte.
func (e Envelope) Equal(other *Envelope) bool {
	return bytes.Equal(e.Resource, other.Resource) && bytes.Equal(e.Scope, other.Scope)
}

// OpenResource decodes the resource, which has no scopes yet.
func (e Envelope) OpenResource() (ptrace.ResourceSpans, error) { return unmarshal(e.Resource) }

// OpenScope decodes the scope, which has no spans yet.
func (e Envelope) OpenScope() (ptrace.ScopeSpans, error) { return unmarshalScope(e.Scope) }

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// Pack encodes spans. It borrows their content rather than copy it, so they must be mutable and not in use
// elsewhere; they are whole again when it returns.
func Pack(envelope Envelope, spans []ptrace.Span) Parcel {
	traces, scope := bare()
	scope.Spans().EnsureCapacity(len(spans))
	ids := make([]pcommon.SpanID, len(spans))
	for i, span := range spans {
		ids[i] = span.SpanID()
		span.MoveTo(scope.Spans().AppendEmpty())
	}
	plain := marshal(traces)
	for i, span := range spans {
		scope.Spans().At(i).MoveTo(span)
	}

	head := protowire.AppendBytes(protowire.AppendBytes(nil, envelope.Resource), envelope.Scope)
	packed, _ := split(Compress(head, plain)) // It has just been put together.
	packed.SpanIDs = ids
	return packed
}

// Compress returns head and then plain as a Snappy block, in a slice with no room to spare.
func Compress(head, plain []byte) []byte {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer = s2.EncodeSnappy((*buffer)[:cap(*buffer)], plain)
	return slices.Concat(head, *buffer)
}

// Parse is the inverse of Bytes. It keeps data, and also returns the content, in one resource and one scope.
func Parse(data []byte) (Parcel, ptrace.ResourceSpans, error) {
	parsed, err := split(data)
	if err != nil {
		return Parcel{}, ptrace.ResourceSpans{}, err
	}
	resource, resourceErr := parsed.OpenResource()
	scope, scopeErr := parsed.OpenScope()
	spans, spansErr := parsed.OpenSpans()
	if err := errors.Join(resourceErr, scopeErr, spansErr); err != nil {
		return Parcel{}, ptrace.ResourceSpans{}, err
	}
	for _, span := range spans.All() {
		parsed.SpanIDs = append(parsed.SpanIDs, span.SpanID())
	}
	spans.MoveAndAppendTo(scope.Spans())
	scope.MoveTo(resource.ScopeSpans().AppendEmpty())
	return parsed, resource, nil
}

func split(data []byte) (Parcel, error) {
	resource, resourceEnd := protowire.ConsumeBytes(data)
	if resourceEnd < 0 {
		return Parcel{}, errMalformed
	}
	scope, scopeEnd := protowire.ConsumeBytes(data[resourceEnd:])
	if scopeEnd < 0 {
		return Parcel{}, errMalformed
	}
	return Parcel{Envelope: Envelope{Resource: resource, Scope: scope}, spans: data[resourceEnd+scopeEnd:], data: data}, nil
}

// Bytes is the whole parcel, for storing. The caller must not change it.
func (p *Parcel) Bytes() []byte { return p.data }

// Size is the memory that the parcel takes, and about what it takes in the journal.
func (p *Parcel) Size() int { return cap(p.data) + 8*len(p.SpanIDs) + overheadBytes }

// WireSize is about the size of the parcel's content in OTLP.
func (p *Parcel) WireSize() int {
	plain, _ := s2.DecodedLen(p.spans) // Pack or Parse has seen to it that this is a block.
	return len(p.Resource) + len(p.Scope) + plain
}

// Holds reports whether the parcel has a span with this id.
func (p *Parcel) Holds(id pcommon.SpanID) bool { return slices.Contains(p.SpanIDs, id) }

// OpenSpans decodes a fresh copy of the spans. There is at least one.
func (p *Parcel) OpenSpans() (ptrace.SpanSlice, error) {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	plain, err := s2.Decode(*buffer, p.spans)
	if err != nil {
		return ptrace.SpanSlice{}, fmt.Errorf("%w: %w", errMalformed, err)
	}
	*buffer = plain
	scope, err := unmarshalScope(plain)
	if err != nil {
		return ptrace.SpanSlice{}, err
	}
	if scope.Spans().Len() == 0 {
		return ptrace.SpanSlice{}, errMalformed
	}
	return scope.Spans(), nil
}

// bare returns a message with one empty resource and one empty scope.
func bare() (ptrace.Traces, ptrace.ScopeSpans) {
	traces := ptrace.NewTraces()
	return traces, traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty()
}

func marshal(traces ptrace.Traces) []byte {
	data, _ := new(ptrace.ProtoMarshaler).MarshalTraces(traces) // It has no way to fail.
	return data
}

func unmarshal(data []byte) (ptrace.ResourceSpans, error) {
	traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(data)
	if err != nil {
		return ptrace.ResourceSpans{}, fmt.Errorf("%w: %w", errMalformed, err)
	}
	if traces.ResourceSpans().Len() != 1 {
		return ptrace.ResourceSpans{}, errMalformed
	}
	return traces.ResourceSpans().At(0), nil
}

func unmarshalScope(data []byte) (ptrace.ScopeSpans, error) {
	resource, err := unmarshal(data)
	if err != nil {
		return ptrace.ScopeSpans{}, err
	}
	if resource.ScopeSpans().Len() != 1 {
		return ptrace.ScopeSpans{}, errMalformed
	}
	return resource.ScopeSpans().At(0), nil
}
