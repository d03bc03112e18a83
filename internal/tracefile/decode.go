package tracefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxWrappers is how deep inside a document its format is looked for.
const maxWrappers = 2

var errForeign = errors.New("JSON, but not OTLP, a Jaeger, Tempo or Langfuse download, or an SDK's console output")

// object is a JSON object's members. A missing one reads as empty.
type object map[string]gjson.Result

// first returns the first of the members that is there and not null.
func (o object) first(keys ...string) gjson.Result {
	for _, key := range keys {
		if value := o[key]; value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

func (o object) has(keys ...string) bool { return o.first(keys...).Exists() }

func (j *job) decode() {
	j.batch = newBatch()
	if j.message > 0 {
		j.err = j.decodeMessage()
	} else {
		j.err = j.decodeJSON(j.data)
	}
}

func (j *job) decodeMessage() error {
	data, err := unpackMessage(j.data)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(data, []byte{'{'}) {
		return decodeProtobuf(data, &j.batch)
	}
	if err := checkObject(data); err != nil {
		return err
	}
	return j.decodeJSON(data)
}

func (j *job) decodeJSON(data []byte) error {
	data = j.long.lift(data)
	defer func() { j.long.restore(j.batch) }()
	if decodeStrictOTLP(data, &j.batch) {
		return dropSpansWithoutIDs(j.batch.Traces)
	}
	data, err := j.validJSON(data)
	if err == nil {
		spans := newBuilder(j.batch.Traces)
		if j.convert(gjson.ParseBytes(data), spans, maxWrappers) {
			return spans.lost.err()
		}
		err = errForeign
	}
	j.stray = !mentionsSpans(data)
	return err
}

// validJSON returns data as strict JSON, or moves the job's line to the fault.
func (j *job) validJSON(data []byte) ([]byte, error) {
	if gjson.ValidBytes(data) {
		return data, nil
	}
	data = quoteNonFinite(data)
	err := json.Unmarshal(data, new(json.RawMessage))
	if err == nil {
		return data, nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && j.line > 0 {
		j.line += bytes.Count(data[:max(syntax.Offset-1, 0)], []byte{'\n'})
	}
	return data, fmt.Errorf("not valid JSON: %w", err)
}

var nonFinite = strings.NewReplacer("NaN", `"NaN"`, "-Infinity", `"-Infinity"`, "Infinity", `"Infinity"`)

// quoteNonFinite makes strings of the numbers that Python prints bare and JSON has no way to write.
func quoteNonFinite(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for {
		quote := bytes.IndexByte(data, '"')
		if quote < 0 {
			return append(out, nonFinite.Replace(string(data))...)
		}
		end, _ := skipString(data, quote+1)
		out = append(append(out, nonFinite.Replace(string(data[:quote]))...), data[quote:end]...)
		data = data[end:]
	}
}

// convert picks the format by the members that only it has, and reports whether it found one.
func (j *job) convert(value gjson.Result, spans *builder, wrappers int) bool {
	var err error
	switch doc := object(value.Map()); {
	case doc.has("resourceSpans", "resource_spans", "resourceLogs", "resource_logs") || doc["batches"].IsArray():
		err = decodeLooseOTLP([]byte(value.Raw), &j.batch)
	case doc.has("resourceMetrics", "resource_metrics", "resourceProfiles"):
	case doc.has("traceID") && doc["spans"].IsArray():
		spans.addJaegerTrace(doc, j.long)
	case doc["observations"].IsArray() && doc["trace"].IsObject():
		spans.addLangfuseTrace(doc["trace"].Map(), doc["observations"])
	case doc["observations"].IsArray() && (doc.has("projectId", "htmlPath") || isLangfuseObservation(doc["observations"].Get("0").Map())):
		spans.addLangfuseTrace(doc, doc["observations"])
	case isLangfuseObservation(doc):
		spans.addLangfuseObservation(doc, nil)
	case isSDKSpan(doc):
		j.console = j.console || strings.HasPrefix(doc["context"].Get("span_id").Str, "0x")
		spans.addSDKSpan(doc)
	case isSDKLog(doc):
		j.console = j.console || strings.HasPrefix(doc["span_id"].Str, "0x")
		err = addSDKLog(doc, j.batch.Logs)
	default:
		return wrappers > 0 && j.unwrap(doc, spans, wrappers-1)
	}
	if err != nil {
		spans.lost.addError(err)
	}
	return true
}

// unwrap looks inside the replies of Jaeger (data, result), Tempo (trace) and Langfuse (data), and dumps of spans.
func (j *job) unwrap(doc object, spans *builder, wrappers int) bool {
	known, foreign := 0, 0
	for _, inner := range doc.first("data", "result", "trace", "spans").Array() {
		if j.convert(inner, spans, wrappers) {
			known++
		} else {
			foreign++
		}
	}
	if known > 0 && foreign > 0 {
		spans.lost.addError(fmt.Errorf("%d of %d entries are %w", foreign, known+foreign, errForeign))
	}
	if err := backendError(doc); err != nil {
		spans.lost.addError(err)
		return true
	}
	return known > 0
}

// backendError is what a reply says went wrong, if anything.
func backendError(reply object) error {
	if message := reply["errors"].Get("0.msg"); message.Exists() && reply["data"].Exists() {
		return fmt.Errorf("the reply from Jaeger holds an error: %.200q", message.String())
	}
	if failure := reply["error"]; failure.Get("httpCode").Exists() {
		return fmt.Errorf("the reply from Jaeger holds an error: %.200q", failure.Get("message").Str)
	}
	if reply["status"].Str == "PARTIAL" && reply.has("trace") {
		return fmt.Errorf("the reply from Tempo holds only part of the trace: %.200q", reply["message"].Str)
	}
	return nil
}

var spanSigns = [][]byte{
	[]byte(`"resourceSpans"`), []byte(`"resource_spans"`), []byte(`"resourceLogs"`), []byte(`"batches"`),
	[]byte(`"traceId"`), []byte(`"traceID"`), []byte(`"TraceID"`), []byte(`"spanId"`), []byte(`"parent_span_id"`),
	[]byte(`"trace_id": "0x`), []byte(`"parentObservationId"`), []byte(`"parent_observation_id"`), []byte(`"parent_run_id"`),
	[]byte(`"startTimeUnixNano"`),
}

// mentionsSpans tells a trace that could not be read, which always earns a message, from other text.
// Labels and verdicts name traces and spans too, so trace_id and span_id alone are no sign.
func mentionsSpans(data []byte) bool {
	return slices.ContainsFunc(spanSigns, func(sign []byte) bool { return bytes.Contains(data, sign) })
}
