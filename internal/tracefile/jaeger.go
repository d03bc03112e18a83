package tracefile

import (
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// addJaegerTrace converts one trace of Jaeger's query API, which is also what its UI downloads.
func (b *builder) addJaegerTrace(trace object, long *longStrings) {
	processes := trace["processes"].Map()
	for _, value := range trace["spans"].Array() {
		record := object(value.Map())
		process := record["process"]
		if !process.IsObject() {
			process = processes[record["processID"].Str]
		}
		span, from, err := jaegerSpan(record, long)
		from.resource = process.Raw
		b.add(span, err, from, func() []attribute {
			return append([]attribute{{"service.name", process.Get("serviceName")}}, jaegerTags(process.Get("tags"), long)...)
		})
	}
}

func jaegerSpan(record object, long *longStrings) (span ptrace.Span, from origin, err error) {
	var f fields
	span = ptrace.NewSpan()
	span.SetName(record["operationName"].Str)
	span.SetTraceID(f.traceID(record["traceID"]))
	span.SetSpanID(f.spanID(record["spanID"]))
	span.SetParentSpanID(f.spanID(record["parentSpanID"]))
	f.require(record, "startTime")
	span.SetStartTimestamp(f.time(record["startTime"], time.Microsecond))
	span.SetEndTimestamp(span.StartTimestamp() + f.time(record["duration"], time.Microsecond))

	for _, reference := range record["references"].Array() {
		traceID, spanID := f.traceID(reference.Get("traceID")), f.spanID(reference.Get("spanID"))
		parent := span.ParentSpanID()
		if reference.Get("refType").Str == "CHILD_OF" && traceID == span.TraceID() && (parent.IsEmpty() || parent == spanID) {
			span.SetParentSpanID(spanID)
			continue
		}
		link := span.Links().AppendEmpty()
		link.SetTraceID(traceID)
		link.SetSpanID(spanID)
	}

	// Jaeger keeps as tags the fields of OTLP that it has no place for.
	var attributes []attribute
	failed := false
	for _, tag := range jaegerTags(record["tags"], long) {
		switch {
		case tag.key == "span.kind":
			span.SetKind(spanKinds[enumWord(tag.value)])
		case tag.key == "otel.status_code":
			span.Status().SetCode(f.statusCode(tag.value))
		case tag.key == "otel.status_description":
			span.Status().SetMessage(tag.value.String())
		case tag.key == "error" && tag.value.String() == "true":
			failed = true
		case tag.key == "otel.scope.name" || tag.key == "otel.library.name":
			from.scope = tag.value.String()
		case tag.key == "otel.scope.version" || tag.key == "otel.library.version":
			from.version = tag.value.String()
		case tag.key == "w3c.tracestate":
			span.TraceState().FromRaw(tag.value.String())
		default:
			attributes = append(attributes, tag)
		}
	}
	putAttributes(span.Attributes(), attributes)
	if failed {
		span.Status().SetCode(ptrace.StatusCodeError)
	}

	for _, log := range record["logs"].Array() {
		event := span.Events().AppendEmpty()
		event.SetTimestamp(f.time(log.Get("timestamp"), time.Microsecond))
		putAttributes(event.Attributes(), jaegerTags(log.Get("fields"), long))
		if name, ok := event.Attributes().Get("event"); ok {
			event.SetName(name.AsString())
			event.Attributes().Remove("event")
		}
	}
	return span, from, f.err
}

func jaegerTags(tags gjson.Result, long *longStrings) (attributes []attribute) {
	for _, tag := range tags.Array() {
		value := tag.Get("value")
		value.Str = long.redeem(value.Str) // Some tags become fields, where restore does not look.
		switch kind := tag.Get("type").Str; {
		case kind == "float64" && value.Type == gjson.Number:
			value.Raw = "" // Written as 1, it must not become an integer.
		case kind == "int64" && value.Type == gjson.String: // too large for JavaScript
			value = gjson.Parse(value.Str)
		}
		attributes = append(attributes, attribute{tag.Get("key").Str, value})
	}
	return attributes
}
