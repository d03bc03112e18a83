package tracefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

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
	var scan nesting
	switch end := scan.advance(data, 0); {
	case scan.depth > MaxDepth:
		return errTooDeep
	case scan.depth > 0 || len(bytes.TrimSpace(data[end:])) > 0:
		return errNotJSON
	}
	return j.decodeJSON(data)
}

func (j *job) decodeJSON(data []byte) error {
	if decodeStrictOTLP(data, &j.batch) {
		return checkIDs(j.batch.Traces)
	}
	err := j.checkSyntax(data)
	if err == nil {
		err = j.convert(gjson.ParseBytes(data).Map(), data)
		if !errors.Is(err, errForeign) {
			return err
		}
	}
	j.stray = !mentionsSpans(data)
	return err
}

// checkSyntax moves the job's line to the fault.
func (j *job) checkSyntax(data []byte) error {
	if gjson.ValidBytes(data) {
		return nil
	}
	err := json.Unmarshal(data, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && j.line > 0 {
		j.line += bytes.Count(data[:max(syntax.Offset-1, 0)], []byte{'\n'})
	}
	return fmt.Errorf("not valid JSON: %w", err)
}

// convert picks the format by the members that only it has.
func (j *job) convert(doc object, data []byte) error {
	switch {
	case doc.has("resourceSpans", "resource_spans", "batches", "resourceLogs", "resource_logs"):
		return decodeLooseOTLP(data, &j.batch)
	case doc.has("resourceMetrics", "resource_metrics", "resourceProfiles"):
		return nil
	}
	return errForeign
}

var spanSigns = [][]byte{
	[]byte(`"resourceSpans"`), []byte(`"resource_spans"`), []byte(`"resourceLogs"`), []byte(`"batches"`),
	[]byte(`"traceId"`), []byte(`"traceID"`), []byte(`"TraceID"`), []byte(`"spanId"`), []byte(`"parent_span_id"`),
	[]byte(`"trace_id": "0x`), []byte(`"observations"`), []byte(`"projectId"`),
}

// mentionsSpans tells a trace that could not be read, which always earns a message, from other text.
// Labels and verdicts name traces and spans too, so trace_id and span_id alone are no sign.
func mentionsSpans(data []byte) bool {
	head := data[:min(len(data), sniffBytes)]
	return slices.ContainsFunc(spanSigns, func(sign []byte) bool { return bytes.Contains(head, sign) })
}
