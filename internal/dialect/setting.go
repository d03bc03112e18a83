package dialect

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/verdict"
)

// setting is what most spans of a trace have in common, and so share.
type setting struct {
	origin                           verdict.Parent
	agent, conversation, task, suite string
}

// recentSettings returns those that a span is compared with.
func (t *Trace) recentSettings() []*setting {
	const recent = 8
	return t.settings[max(0, len(t.settings)-recent):]
}

func (t *Trace) setting(s Span, f *fields) *setting {
	name := func(field field) string { return t.store.Name(f.name(field)) }
	own := setting{
		origin: verdict.Parent{Resource: t.resource(s.Resource), TraceState: t.store.Name(s.Span.TraceState().AsRaw()), Flags: s.Span.Flags()},
		agent:  name(fieldAgent), conversation: name(fieldConversation), task: name(fieldTask), suite: name(fieldSuite),
	}
	if payload.IsKeptResponse(own.conversation) { // It changes with each call.
		own.conversation = ""
	}
	for _, known := range t.recentSettings() {
		if *known == own {
			return known
		}
	}
	t.settings, t.size = append(t.settings, new(own)), t.size+settingBytes
	return t.settings[len(t.settings)-1]
}

// resource returns the trace's own copy of a resource.
func (t *Trace) resource(from ptrace.ResourceSpans) pcommon.Resource {
	attrs := from.Resource().Attributes()
	for _, known := range slices.Backward(t.recentSettings()) {
		if known.origin.Resource.Attributes().Equal(attrs) {
			return known.origin.Resource
		}
	}
	own := pcommon.NewResource()
	from.Resource().CopyTo(own)
	for key, value := range attrs.All() {
		t.size += len(key) + len(value.Str()) + spanBytes
	}
	return own
}
