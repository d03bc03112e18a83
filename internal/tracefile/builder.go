package tracefile

import (
	"fmt"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

// builder gathers the spans of a format that is not OTLP under their resources and scopes.
// A span that cannot be converted costs only itself.
type builder struct {
	traces    ptrace.Traces
	resources map[string]ptrace.ResourceSpans
	scopes    map[origin]ptrace.SpanSlice
	lost      losses
}

// origin names a span's resource, by any text that tells it from others, and its scope.
type origin struct{ resource, scope, version string }

func newBuilder(traces ptrace.Traces) *builder {
	return &builder{traces: traces, resources: map[string]ptrace.ResourceSpans{}, scopes: map[origin]ptrace.SpanSlice{}}
}

// add takes the span unless err is set. It asks for the attributes of a resource that is new.
func (b *builder) add(span ptrace.Span, err error, from origin, resourceAttributes func() []attribute) {
	if err == nil && lacksIDs(span) {
		err = errNoIDs
	}
	if err != nil {
		b.lost.add(span, err)
		return
	}
	spans, ok := b.scopes[from]
	if !ok {
		resource, ok := b.resources[from.resource]
		if !ok {
			resource = b.traces.ResourceSpans().AppendEmpty()
			putAttributes(resource.Resource().Attributes(), detached(resourceAttributes()))
			b.resources[from.resource] = resource
		}
		scope := resource.ScopeSpans().AppendEmpty()
		scope.Scope().SetName(from.scope)
		scope.Scope().SetVersion(from.version)
		spans = scope.Spans()
		b.scopes[from] = spans
	}
	span.MoveTo(spans.AppendEmpty())
}

// detached copies attributes out of their document. A run keeps its resource, and would keep all the document with it.
func detached(attributes []attribute) []attribute {
	for i, a := range attributes {
		a.key, a.value.Raw, a.value.Str = strings.Clone(a.key), strings.Clone(a.value.Raw), strings.Clone(a.value.Str)
		attributes[i] = a
	}
	return attributes
}

// losses sums up the spans of one document that were left out.
type losses struct {
	first error
	count int
}

func (l *losses) add(span ptrace.Span, cause error) {
	l.addError(fmt.Errorf("span %.60q: %w", span.Name(), cause))
}

func (l *losses) addError(err error) {
	if l.count++; l.count == 1 {
		l.first = err
	}
}

func (l *losses) err() error {
	if l.count > 1 {
		return fmt.Errorf("%w (and %d more)", l.first, l.count-1)
	}
	return l.first
}
