package parcel

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// MaxDepth is how deep lists and maps may nest in a packed attribute. OTLP/JSON can bring any depth, and pdata
// encodes it, but it decodes only 100 nested messages, of which each map takes three.
const MaxDepth = 30

// CanPack reports whether span would come out of a parcel again.
func CanPack(span ptrace.Span) bool {
	for _, event := range span.Events().All() {
		if !shallow(event.Attributes(), MaxDepth) {
			return false
		}
	}
	for _, link := range span.Links().All() {
		if !shallow(link.Attributes(), MaxDepth) {
			return false
		}
	}
	return shallow(span.Attributes(), MaxDepth)
}

// CanPackEnvelope is CanPack for a resource and a scope.
func CanPackEnvelope(resource ptrace.ResourceSpans, scope ptrace.ScopeSpans) bool {
	return shallow(resource.Resource().Attributes(), MaxDepth) && shallow(scope.Scope().Attributes(), MaxDepth)
}

// TooDeep reports whether an attribute's value is nested past MaxDepth.
func TooDeep(value pcommon.Value) bool { return tooDeep(value, MaxDepth) }

func shallow(attrs pcommon.Map, levels int) bool {
	for _, value := range attrs.All() {
		if tooDeep(value, levels) {
			return false
		}
	}
	return true
}

func tooDeep(value pcommon.Value, levels int) bool {
	switch value.Type() {
	case pcommon.ValueTypeMap:
		return levels == 0 || !shallow(value.Map(), levels-1)
	case pcommon.ValueTypeSlice:
		if levels == 0 {
			return true
		}
		for _, item := range value.Slice().All() {
			if tooDeep(item, levels-1) {
				return true
			}
		}
	}
	return false
}
