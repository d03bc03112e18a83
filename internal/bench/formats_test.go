//go:build bench

package bench

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/klauspost/compress/gzip"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	ct "github.com/culprit/culprit/internal/collectortest"
)

// format writes spans as one document of a trace file.
type format func(spans []ct.Span) []byte

type object = map[string]any

// asJSON and asProtobuf are the two formats of the Collector's file exporter.
func asJSON(spans []ct.Span) []byte {
	line, _ := new(ptrace.JSONMarshaler).MarshalTraces(ct.Batch(spans...)) // It has no way to fail.
	return append(line, '\n')
}

func asProtobuf(spans []ct.Span) []byte {
	message := ct.Marshal(ct.Batch(spans...))
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(message))), message...)
}

func asGzippedJSON(spans []ct.Span) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // Neither the level nor the buffer can fail.
	_, _ = w.Write(asJSON(spans))
	_ = w.Close()
	return packed.Bytes()
}

func asTempo(spans []ct.Span) []byte {
	return bytes.Replace(asJSON(spans), []byte("resourceSpans"), []byte("batches"), 1)
}

// asJaeger is the UI's download of one trace.
func asJaeger(spans []ct.Span) []byte {
	tags := func(attributes pcommon.Map, list ...object) []object {
		for key, value := range attributes.All() {
			list = append(list, object{"key": key, "type": "string", "value": value.AsString()})
		}
		return list
	}
	var list []object
	for _, s := range spans {
		var logs []object
		for _, event := range s.Events().All() {
			logs = append(logs, object{"timestamp": event.Timestamp() / 1000, "fields": tags(event.Attributes(), object{"key": "event", "value": event.Name()})})
		}
		list = append(list, object{
			"traceID": s.TraceID().String(), "spanID": s.SpanID().String(), "parentSpanID": s.ParentSpanID().String(), "operationName": s.Name(),
			"startTime": s.StartTimestamp() / 1000, "duration": (s.EndTimestamp() - s.StartTimestamp()) / 1000, "processID": "p1", "logs": logs,
			"tags": tags(s.Attributes(), object{"key": "otel.status_code", "value": s.Status().Code().String()}),
		})
	}
	return fmt.Appendf(nil, `{"data":[{"traceID":"%s","spans":%s,"processes":{"p1":{"serviceName":%q}}}]}`,
		spans[0].TraceID(), bytes.TrimSpace(marshal(list, "")), service(spans[0]))
}

// asConsole is what the Python SDK's console exporter prints.
func asConsole(spans []ct.Span) (text []byte) {
	for _, s := range spans {
		var events []object
		for _, event := range s.Events().All() {
			events = append(events, object{"name": event.Name(), "timestamp": event.Timestamp().AsTime(), "attributes": event.Attributes().AsRaw()})
		}
		text = append(text, marshal(object{
			"name": s.Name(), "context": object{"trace_id": "0x" + s.TraceID().String(), "span_id": "0x" + s.SpanID().String()},
			"parent_id": s.ParentSpanID().String(), "start_time": s.StartTimestamp().AsTime(), "end_time": s.EndTimestamp().AsTime(),
			"status": object{"status_code": strings.ToUpper(s.Status().Code().String())}, "attributes": s.Attributes().AsRaw(), "events": events,
			"resource": object{"attributes": s.Resource.Resource().Attributes().AsRaw()},
		}, "    ")...)
	}
	return text
}

func marshal(value any, indent string) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // What is missing fails the count of verdicts.
	return text.Bytes()
}

func service(span ct.Span) string {
	if name, ok := span.Resource.Resource().Attributes().Get("service.name"); ok {
		return name.Str()
	}
	return ""
}
