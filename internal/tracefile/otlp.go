package tracefile

import (
	"bytes"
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
func decodeLooseOTLP(data []byte, into *Batch) error {
	data, hasIDs, err := normalizeOTLP(data)
	if err != nil {
		return err
	}
	traces, err := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces(data)
	if err != nil {
		return otlpError(err)
	}
	logs, err := (&plog.JSONUnmarshaler{}).UnmarshalLogs(data)
	if err != nil {
		return otlpError(err)
	}
	if hasIDs && (Batch{traces, logs}).empty() {
		return errors.New("not valid OTLP: the spans are not under scopeSpans and spans")
	}
	err = dropSpansWithoutIDs(traces)
	Batch{traces, logs}.moveTo(*into)
	return err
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
