package tracefile

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// decodeStrictOTLP is the common case in one pass. It refuses unknown keys, or any JSON would pass as an empty request.
func decodeStrictOTLP(data []byte, into *Batch) bool {
	if traces, err := (&ptrace.JSONUnmarshaler{DisallowUnknownFields: true}).UnmarshalTraces(data); err == nil {
		into.Traces = traces
		return true
	}
	if logs, err := (&plog.JSONUnmarshaler{DisallowUnknownFields: true}).UnmarshalLogs(data); err == nil {
		into.Logs = logs
		return true
	}
	return false
}

// decodeLooseOTLP reads valid JSON that is OTLP as Tempo, protobuf's own printers, or older or newer versions write it.
func decodeLooseOTLP(data []byte, into *Batch) (err error) {
	data, hasIDs, err := normalizeOTLP(data)
	if err != nil {
		return err
	}
	if into.Traces, err = (&ptrace.JSONUnmarshaler{}).UnmarshalTraces(data); err != nil {
		return otlpError(err)
	}
	if into.Logs, err = (&plog.JSONUnmarshaler{}).UnmarshalLogs(data); err != nil {
		return otlpError(err)
	}
	if hasIDs && into.empty() {
		return errors.New("not valid OTLP: the spans are not under scopeSpans and spans")
	}
	return checkIDs(into.Traces)
}

// otlpError drops the raw input that pdata quotes, which may hold secrets or terminal escapes.
func otlpError(err error) error {
	cause, _, _ := strings.Cut(err.Error(), ", error found in")
	return fmt.Errorf("not valid OTLP: %q", cause[:min(len(cause), 120)])
}

var (
	currentOTLPKeys = map[string]string{
		"batches":                       "resourceSpans",
		"instrumentationLibrarySpans":   "scopeSpans",
		"instrumentation_library_spans": "scopeSpans",
		"instrumentationLibraryLogs":    "scopeLogs",
		"instrumentation_library_logs":  "scopeLogs",
		"instrumentationLibrary":        "scope",
		"instrumentation_library":       "scope",
	}
	otlpIDSizes = map[string]int{
		"traceId": traceIDSize, "spanId": spanIDSize, "parentSpanId": spanIDSize,
		"trace_id": traceIDSize, "span_id": spanIDSize, "parent_span_id": spanIDSize,
	}
)

// normalizeOTLP renames old keys, hides null members and writes ids in hex. Users' own names are never
// keys in OTLP, so one flat pass over the keys is safe.
func normalizeOTLP(data []byte) (out []byte, hasIDs bool, err error) {
	const space = " \t\r\n"
	out = make([]byte, 0, len(data))
	for {
		quote := bytes.IndexByte(data, '"')
		if quote < 0 {
			return append(out, data...), hasIDs, nil
		}
		end, _ := skipString(data, quote+1)
		value, isKey := bytes.CutPrefix(bytes.TrimLeft(data[end:], space), []byte{':'})
		if !isKey {
			out, data = append(out, data[:end]...), data[end:]
			continue
		}
		key := data[quote+1 : end-1]
		out, data = append(out, data[:quote+1]...), bytes.TrimLeft(value, space)
		if data[0] == 'n' || len(key) == 0 { // pdata skips an unknown key, but takes an empty one for the object's end.
			key = []byte("-")
		} else if current, ok := currentOTLPKeys[string(key)]; ok {
			key = []byte(current)
		}
		out = append(append(out, key...), `":`...)

		if size := otlpIDSizes[string(key)]; size > 0 && data[0] == '"' {
			end, _ = skipString(data, 1)
			id := make([]byte, size)
			if err := parseID(id, strings.ReplaceAll(string(data[1:end-1]), `\/`, "/")); err != nil {
				return nil, false, fmt.Errorf("%s: %w", key, err)
			}
			out, data, hasIDs = append(hex.AppendEncode(append(out, '"'), id), '"'), data[end:], true
		}
	}
}

const (
	traceIDSize = 16
	spanIDSize  = 8
)

// parseID fills id from hex, with or without 0x and leading zeros, or from base64. Empty text is the empty id.
func parseID(id []byte, text string) error {
	if digits := strings.TrimPrefix(text, "0x"); len(digits) <= 2*len(id) {
		if raw, err := hex.DecodeString(strings.Repeat("0", 2*len(id)-len(digits)) + digits); err == nil {
			copy(id, raw)
			return nil
		}
	}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		if raw, err := encoding.DecodeString(strings.TrimRight(text, "=")); err == nil && len(raw) == len(id) {
			copy(id, raw)
			return nil
		}
	}
	return fmt.Errorf("%.40q is not an id of %d bytes in hex or base64", text, len(id))
}

// checkIDs refuses spans that could not be placed in a trace.
func checkIDs(traces ptrace.Traces) error {
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				if span.TraceID().IsEmpty() || span.SpanID().IsEmpty() {
					return fmt.Errorf("span %.60q lacks its trace id or span id", span.Name())
				}
			}
		}
	}
	return nil
}
