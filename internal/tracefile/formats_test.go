package tracefile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"golang.org/x/text/encoding/unicode"
)

const logRequest = `{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"traceId":"000102030405060708090a0b0c0d0eff","body":{"stringValue":"hi"}}]}]}]}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func protobuf(line string) string {
	return string(must((&ptrace.ProtoMarshaler{}).MarshalTraces(must((&ptrace.JSONUnmarshaler{}).UnmarshalTraces([]byte(line))))))
}

func framed(message string) string {
	return string(binary.BigEndian.AppendUint32(nil, uint32(len(message)))) + message
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write([]byte(text)))
	_ = w.Close()
	return out.String()
}

func zstded(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

func pretty(line, indent string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(line), "", indent)
	return out.String()
}

// spellings returns the requests a and b in every way that must read the same.
func spellings() map[string]string {
	a, b := request("a"), request("b")
	lines := a + "\n" + b + "\n"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(lines) }
	each := func(f func(string) string) string { return f(a) + f(b) }
	return map[string]string{
		"lines":               lines,
		"blank lines":         "\n" + a + "\n\n \n" + b,
		"one line":            a + b,
		"pretty":              "\n" + pretty(a, "  ") + "\n" + pretty(b, "\t"),
		"pretty, no indent":   pretty(a, "") + "\n" + pretty(b, ""),
		"array":               "[" + a + "," + b + "]",
		"pretty array":        pretty("["+a+","+b+"]", " "),
		"CRLF":                strings.ReplaceAll(pretty(a, " ")+"\n"+b+"\n", "\n", "\r\n"),
		"BOMs":                "\ufeff" + a + "\n\ufeff" + b,
		"UTF-16":              must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)),
		"gzip":                each(gzipped),
		"gzip twice":          gzipped(gzipped("\ufeff" + lines)),
		"zstd":                zstded(lines),
		"among metrics":       a + "\n{}\n" + `{"resourceMetrics":[{"scopeMetrics":[]}]}` + "\n" + b,
		"base64 ids":          with("000102030405060708090a0b0c0d0eff", `AAECAwQFBgcICQoLDA0O\/w==`, "00010203040506ff", "AAECAwQFBv8="),
		"short ids":           with(`"0001`, `"1`),
		"enum names":          with(`"kind":3`, `"kind":"SPAN_KIND_CLIENT"`),
		"whole floats":        with(`"kind":3`, `"flags":0.0,"kind":0.3e+1`),
		"snake case":          with("resourceSpans", "resource_spans", "scopeSpans", "scope_spans", "traceId", "trace_id"),
		"nulls and new keys":  with(`"kind"`, `"flags":null,"parentSpanId":null,"":1,"novel":{"x":[1]},"kind"`),
		"Tempo":               with("resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans"),
		"Tempo v2":            each(func(s string) string { return `{"trace":` + s + `,"metrics":{}}` }),
		"Jaeger v3":           each(func(s string) string { return `{"result":` + s + `}` }),
		"protobuf":            each(protobuf),
		"gzipped protobuf":    gzipped(each(protobuf)),
		"exporter proto":      framed("") + each(func(s string) string { return framed(protobuf(s)) }),
		"exporter proto zstd": each(func(s string) string { return framed(zstded(protobuf(s))) }),
		"exporter JSON zstd":  each(func(s string) string { return framed(zstded(s)) }),
		"exporter native":     each(func(s string) string { return zstded(framed(protobuf(s))) }),
	}
}

func TestEverySpellingOfOTLPReadsTheSame(t *testing.T) {
	for name, text := range spellings() {
		t.Run(name, func(t *testing.T) {
			batch, err := DecodeAll("f", iotest.OneByteReader(strings.NewReader(text)))
			require.NoError(t, err)
			got := must((&ptrace.ProtoMarshaler{}).MarshalTraces(batch.Traces))
			assert.Equal(t, protobuf(request("a"))+protobuf(request("b")), string(got))
		})
	}
}

func TestSignalsAreToldApart(t *testing.T) {
	logs := must((&plog.JSONUnmarshaler{}).UnmarshalLogs([]byte(logRequest)))
	metrics := pmetric.NewMetrics()
	metric := metrics.ResourceMetrics().AppendEmpty().ScopeMetrics().AppendEmpty().Metrics().AppendEmpty()
	metric.SetName("as.long.as.an.id")
	metric.SetEmptyGauge().DataPoints().AppendEmpty().SetIntValue(1)
	for name, text := range map[string]string{
		"lines":      logRequest + "\n" + request("a"),
		"one object": strings.TrimSuffix(logRequest, "}") + "," + request("a")[1:],
		"protobuf": framed(string(must((&plog.ProtoMarshaler{}).MarshalLogs(logs)))) +
			framed(string(must((&pmetric.ProtoMarshaler{}).MarshalMetrics(metrics)))) + framed(protobuf(request("a"))),
	} {
		batch, err := DecodeAll("f", strings.NewReader(text))
		require.NoError(t, err, name)
		assert.Equal(t, 1, batch.Traces.SpanCount(), name)
		assert.JSONEq(t, string(must((&plog.JSONMarshaler{}).MarshalLogs(logs))), string(must((&plog.JSONMarshaler{}).MarshalLogs(batch.Logs))), name)
	}
}

func TestJaeger(t *testing.T) {
	traces := readFile(t, "testdata/jaeger.json").Traces
	assert.Equal(t, map[string]map[string]any{"00000000000000000000000000000abc0000000000000002": {
		"name": "execute_tool weather", "parent": pcommon.SpanID{7: 1}, "kind": ptrace.SpanKindClient,
		"start": pcommon.Timestamp(1700000000000001000), "end": pcommon.Timestamp(1700000000000251000),
		"status": ptrace.StatusCodeError, "message": "no such city",
		"attributes": map[string]any{"cost": 1.0, "order": int64(9007199254740993)},
		"events":     []any{"exception", pcommon.Timestamp(1700000000000002000), map[string]any{"exception.type": "KeyError"}},
		"resource":   map[string]any{"service.name": "planner", "region": "eu"}, "scope": "tools",
	}}, facts(traces))
	assert.Equal(t, pcommon.SpanID{7: 9}, spansOf(traces)[0].Links().At(0).SpanID())
}

func TestLangfuse(t *testing.T) {
	traces := readFile(t, "testdata/langfuse.json").Traces
	spans := spansOf(traces)
	require.Len(t, spans, 4)
	model, tool, event, root := spans[0], spans[1], spans[2], spans[3]

	assert.Equal(t, map[string]any{
		"langfuse.observation.type":          "generation",
		"langfuse.observation.input":         `[{"role":"user","content":"Weather in Zürich?"}]`,
		"langfuse.observation.output":        `{"role": "assistant"}`,
		"langfuse.observation.model.name":    "small",
		"langfuse.observation.usage_details": `{"input":12,"output":3}`,
		"langfuse.observation.metadata.step": int64(1),
		"session.id":                         "chat-3",
		"reasons":                            []any{"stop"},
		"tools":                              `[{"name":"weather"}]`,
	}, model.Attributes().AsRaw())
	assert.Equal(t, map[string]any{"service.name": "planner"}, traces.ResourceSpans().At(0).Resource().Attributes().AsRaw())
	assert.Equal(t, "ERROR", tool.Attributes().AsRaw()["langfuse.observation.level"])
	assert.Equal(t, "no such city", tool.Attributes().AsRaw()["langfuse.observation.status_message"])
	assert.Equal(t, ptrace.StatusCodeError, tool.Status().Code())
	assert.Equal(t, event.StartTimestamp(), event.EndTimestamp())

	assert.Equal(t, "00000000000000a1", model.SpanID().String())
	assert.Equal(t, "5895311873c52a0ab7803c0aa5d2bf71", root.TraceID().String(), "the start of the id's SHA-256")
	assert.Equal(t, tool.SpanID(), event.ParentSpanID())
	assert.Equal(t, root.SpanID(), model.ParentSpanID())
	assert.Equal(t, root.SpanID(), tool.ParentSpanID())
	assert.Equal(t, "Weather in Zürich?", root.Attributes().AsRaw()["langfuse.observation.input"])
	assert.Equal(t, 2*time.Second, root.EndTimestamp().AsTime().Sub(root.StartTimestamp().AsTime()))
}

// The file is what opentelemetry-sdk 1.46 printed, amid a program's own output.
func TestPythonConsole(t *testing.T) {
	batch := readFile(t, "testdata/console.txt")
	spans := spansOf(batch.Traces)
	require.Len(t, spans, 2)
	tool, root := spans[0], spans[1]
	assert.Equal(t, "e20d87eb362a00f7", tool.SpanID().String())
	assert.Equal(t, root.SpanID(), tool.ParentSpanID())
	assert.Equal(t, root.SpanID(), tool.Links().At(0).SpanID())
	assert.Equal(t, ptrace.SpanKindClient, tool.Kind())
	assert.Equal(t, ptrace.StatusCodeError, tool.Status().Code())
	assert.Equal(t, "no such city", tool.Status().Message())
	assert.Equal(t, "exception", tool.Events().At(0).Name())
	assert.Equal(t, 26*time.Microsecond, tool.EndTimestamp().AsTime().Sub(tool.StartTimestamp().AsTime()))
	assert.Equal(t, map[string]any{
		"tries": int64(2), "score": "NaN", "cost": 1.0, "cached": false, "tags": []any{"a", "NaN"},
	}, tool.Attributes().AsRaw())

	require.Equal(t, 1, batch.Logs.LogRecordCount())
	log := batch.Logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(0)
	assert.Equal(t, root.SpanID(), log.SpanID())
	assert.Equal(t, "gen_ai.user.message", log.EventName())
	assert.Equal(t, plog.SeverityNumberInfo, log.SeverityNumber())
	assert.Equal(t, map[string]any{"content": "Météo?"}, log.Body().AsRaw())
}

func TestSpanListWithIntegerIDsAndManyAttributes(t *testing.T) {
	var members []string
	for i := range 5000 {
		members = append(members, fmt.Sprintf(`"k%d":%d`, i, i))
	}
	batch, err := DecodeAll("f", strings.NewReader(`{"spans":[{"context":{"trace_id":18446744073709551616,"span_id":255},
		"parent":{"span_id":"72057594037927936"},"links":[{"context":{"trace_id":1,"span_id":null}}],"start_time":5,"attributes":{`+strings.Join(members, ",")+`}}]}`))
	require.NoError(t, err)
	span := spansOf(batch.Traces)[0]
	assert.Equal(t, pcommon.TraceID{7: 1}, span.TraceID())
	assert.Equal(t, pcommon.SpanID{7: 255}, span.SpanID())
	assert.Equal(t, pcommon.SpanID{1}, span.ParentSpanID())
	assert.Equal(t, 5000, span.Attributes().Len())
	assert.Equal(t, int64(4999), span.Attributes().AsRaw()["k4999"])
}

func TestTimesAsPeopleWriteThem(t *testing.T) {
	for _, value := range []string{
		`1772359200500`, `"1772359200500"`, `"2026-03-01T10:00:00.5Z"`, `"2026-03-01 11:00:00.500+01:00"`,
		`"2026-03-01T11:00:00.5+0100"`, `"2026-03-01 10:00:00.500000"`,
	} {
		got, err := parseTime(gjson.Parse(value), time.Millisecond)
		require.NoError(t, err)
		assert.Equal(t, time.Date(2026, 3, 1, 10, 0, 0, 5e8, time.UTC), got.AsTime(), value)
	}
}
