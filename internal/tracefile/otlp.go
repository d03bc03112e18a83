package tracefile

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

const jsonSpace = " \t\r\n"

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

// otlpError keeps of the input that pdata quotes only the last key before the fault: the rest may hold secrets.
func otlpError(err error) error {
	const quotedBeforeFault = 50
	cause, quoted, _ := strings.Cut(err.Error(), ", error found in")
	cause = decoderFunction.ReplaceAllString(cause, "")
	_, quoted, _ = strings.Cut(quoted, "bigger context ...|")
	if keys := jsonKey.FindAllStringSubmatch(quoted[:min(len(quoted), quotedBeforeFault)], -1); keys != nil {
		return fmt.Errorf("not valid OTLP near %s: %.120q", keys[len(keys)-1][1], cause)
	}
	return fmt.Errorf("not valid OTLP: %.120q", cause)
}

var (
	jsonKey         = regexp.MustCompile(`("\w+"):`)
	decoderFunction = regexp.MustCompile(`^([\w.]+: )+`)
)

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
	out = make([]byte, 0, len(data))
	for {
		quote := bytes.IndexByte(data, '"')
		if quote < 0 {
			return append(out, data...), hasIDs, nil
		}
		end, _ := skipString(data, quote+1)
		value, isKey := bytes.CutPrefix(bytes.TrimLeft(data[end:], jsonSpace), []byte{':'})
		if !isKey {
			out, data = append(out, data[:end]...), data[end:]
			continue
		}
		key := data[quote+1 : end-1]
		out, data = append(out, data[:quote+1]...), bytes.TrimLeft(value, jsonSpace)
		if data[0] == 'n' || len(key) == 0 { // pdata skips an unknown key, but takes an empty one for the object's end.
			key = []byte("-")
		} else if current, ok := currentOTLPKeys[string(key)]; ok {
			key = []byte(current)
		}
		out = append(append(out, key...), `":`...)

		if string(key) == "value" {
			if err := checkValueKind(data); err != nil {
				return nil, false, err
			}
		}
		if data[0] >= '0' && data[0] <= '9' {
			end = bytes.IndexAny(data, ",}"+jsonSpace)
			out, data = appendNumber(out, data[:end]), data[end:]
		}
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

// checkValueKind refuses an attribute value that pdata would read as empty. Every kind that it knows has "value" in its name.
func checkValueKind(value []byte) error {
	members, isObject := bytes.CutPrefix(value, []byte{'{'})
	if members = bytes.TrimLeft(members, jsonSpace); !isObject || members[0] != '"' {
		return nil
	}
	end, _ := skipString(members, 1)
	if kind := members[1 : end-1]; bytes.Index(kind, []byte("Value")) <= 0 && !bytes.Contains(kind, []byte("_value")) {
		return fmt.Errorf("not valid OTLP: unknown kind of value %.40q", kind)
	}
	return nil
}

// appendNumber writes 3.0 or 1.7e+18 as an integer, the only form in which pdata takes one.
func appendNumber(out, number []byte) []byte {
	if bytes.ContainsAny(number, ".eE") {
		if n, err := strconv.ParseFloat(string(number), 64); err == nil && n == math.Trunc(n) && n < math.MaxInt64 {
			return strconv.AppendInt(out, int64(n), 10)
		}
	}
	return append(out, number...)
}
