package tracefile

import (
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// isSDKSpan recognises a span as the Python SDK prints it, or as programs dump its fields.
func isSDKSpan(record object) bool {
	return record.has("start_time") && record["attributes"].Exists() &&
		(record.has("span_id") || record["context"].Get("span_id").Exists())
}

func isSDKLog(record object) bool {
	return record["body"].Exists() && record["severity_number"].Exists() && record["trace_id"].Exists()
}

func (b *builder) addSDKSpan(record object) {
	var f fields
	span := ptrace.NewSpan()
	ids := sdkContext(record)
	span.SetName(record["name"].Str)
	span.SetTraceID(f.traceID(ids["trace_id"]))
	span.SetSpanID(f.spanID(ids["span_id"]))
	parent := record.first("parent_id", "parent_span_id", "parent")
	if parent.IsObject() {
		parent = parent.Get("span_id")
	}
	span.SetParentSpanID(f.spanID(parent))
	span.SetKind(spanKinds[enumWord(record["kind"])])
	span.SetStartTimestamp(f.time(record["start_time"], time.Nanosecond))
	span.SetEndTimestamp(f.time(record["end_time"], time.Nanosecond))
	putAttributes(span.Attributes(), f.sdkAttributes(record["attributes"]))

	status := record
	if record["status"].IsObject() {
		status = record["status"].Map()
	}
	span.Status().SetCode(f.statusCode(status.first("status_code", "code", "status")))
	span.Status().SetMessage(status.first("description", "message", "status_message").Str)

	for _, value := range record.first("events", "span_events").Array() {
		entry, event := object(value.Map()), span.Events().AppendEmpty()
		event.SetName(entry.first("name", "event_name").Str)
		event.SetTimestamp(f.time(entry["timestamp"], time.Nanosecond))
		putAttributes(event.Attributes(), f.sdkAttributes(entry["attributes"]))
	}
	for _, value := range record["links"].Array() {
		ids, link := sdkContext(value.Map()), span.Links().AppendEmpty()
		link.SetTraceID(f.traceID(ids["trace_id"]))
		link.SetSpanID(f.spanID(ids["span_id"]))
		putAttributes(link.Attributes(), f.sdkAttributes(value.Get("attributes")))
	}

	resource, scope := record["resource"], record.first("instrumentation_scope", "scope")
	from := origin{resource.Raw, scope.Get("name").Str, scope.Get("version").Str}
	b.add(span, f.err, from, func() []attribute { return sdkResource(resource) })
}

// addSDKLog converts a printed log record, in which some instrumentations keep their messages.
func addSDKLog(record object, to plog.Logs) error {
	var f fields
	log := plog.NewLogRecord()
	log.SetTraceID(f.traceID(record["trace_id"]))
	log.SetSpanID(f.spanID(record["span_id"]))
	log.SetTimestamp(f.time(record["timestamp"], time.Nanosecond))
	log.SetObservedTimestamp(f.time(record["observed_timestamp"], time.Nanosecond))
	log.SetEventName(record["event_name"].Str)
	log.SetSeverityText(record["severity_text"].Str)
	severity := record["severity_number"].String() // Older SDKs print "<SeverityNumber.INFO: 9>".
	log.SetSeverityNumber(plog.SeverityNumber(gjson.Parse(strings.Trim(severity[strings.IndexByte(severity, ':')+1:], " >")).Int()))
	setValue(log.Body(), record["body"])
	putAttributes(log.Attributes(), f.sdkAttributes(record["attributes"]))
	if f.err != nil {
		return f.err
	}
	resource := to.ResourceLogs().AppendEmpty()
	putAttributes(resource.Resource().Attributes(), sdkResource(record["resource"]))
	scope := resource.ScopeLogs().AppendEmpty()
	scope.Scope().SetName(record["instrumentation_scope"].Get("name").Str)
	scope.Scope().SetVersion(record["instrumentation_scope"].Get("version").Str)
	log.MoveTo(scope.LogRecords().AppendEmpty())
	return nil
}

func sdkContext(record object) object {
	if record["context"].IsObject() {
		return record["context"].Map()
	}
	return record
}

func sdkResource(resource gjson.Result) []attribute {
	if attributes := resource.Get("attributes"); attributes.IsObject() {
		return membersOf(attributes)
	}
	return membersOf(resource)
}

func (f *fields) sdkAttributes(value gjson.Result) []attribute {
	if !value.IsObject() && value.Type != gjson.Null {
		f.note(errors.New("attributes are not a JSON object"))
	}
	return membersOf(value)
}
