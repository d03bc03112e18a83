package tracefile

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// writer makes OTLP JSON whose strings repeat, grow, and now and then are not valid.
type writer struct {
	*rand.Rand
	earlier []string
}

func (w *writer) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) text() (text string) {
	if len(w.earlier) > 0 && w.IntN(2) == 0 {
		if text = w.earlier[max(0, len(w.earlier)-1-w.IntN(40))]; w.IntN(3) == 0 {
			return text
		}
		text = strings.TrimSuffix(text, "]")
	}
	for range w.IntN(60) {
		text += w.oneOf(`a`, `some words `, `\"`, `\\`, `\n`, `\/`, `\u00e9`, `é`, "\xff", `\ud83d`, `\ude00`, `\u005d`, `}]`, `]`, `\"stringValue\":\"`)
	}
	if w.IntN(200) == 0 {
		return text + w.oneOf(`\x`, `\u12`, "\t", `"`, `\`) + "}]"
	}
	text += w.oneOf("", "}]", "}]")
	w.earlier = append(w.earlier, text)
	return text
}

func (w *writer) value() string {
	switch w.IntN(8) {
	case 0:
		return `{"arrayValue":{"values":[` + w.value() + `,{"intValue":"1"}]}}`
	case 1:
		return `{"kvlistValue":{"values":` + w.attributes() + `}}`
	}
	return "{" + w.oneOf(`"stringValue":`, `"stringValue" : `, `"string_value":`, `"stringValue":"first","stringValue":`) + `"` + w.text() + `"}`
}

func (w *writer) attributes() string {
	return `[{"key":"k","value":` + w.value() + `},{"key":"k","value":` + w.value() + `}]`
}

func (w *writer) fill(pattern string) string {
	for strings.Contains(pattern, "@") {
		pattern = strings.Replace(pattern, "@", `"attributes":`+w.attributes(), 1)
	}
	return pattern
}

func TestLiftingLongStringsChangesNothingThatPdataDecodes(t *testing.T) {
	w, long := &writer{Rand: rand.New(rand.NewPCG(1, 2))}, new(longStrings)
	var lifted, refused int
	for range 500 {
		data := []byte(w.fill(`{"resourceSpans":[{"resource":{@},"scopeSpans":[{"scope":{@},"spans":[{@,"events":[{@}],"links":[{@}]}]}]}],` +
			fmt.Sprintf(`"resourceLogs":[{"resource":{@},"scopeLogs":[{"scope":{@},"logRecords":[{@,"body":%s}]}]}]}`, w.value())))
		traces, tracesErr := new(ptrace.JSONUnmarshaler).UnmarshalTraces(data)
		logs, logsErr := new(plog.JSONUnmarshaler).UnmarshalLogs(data)

		var got Batch
		var gotErr, gotLogsErr error
		rest := long.lift(data)
		got.Traces, gotErr = new(ptrace.JSONUnmarshaler).UnmarshalTraces(rest)
		got.Logs, gotLogsErr = new(plog.JSONUnmarshaler).UnmarshalLogs(rest)
		require.Equal(t, tracesErr != nil || logsErr != nil, gotErr != nil || gotLogsErr != nil, "%s", data)
		if gotErr != nil || gotLogsErr != nil {
			refused++
			continue
		}
		long.restore(got)
		lifted += len(long.lifted)
		require.Equal(t, must(new(ptrace.ProtoMarshaler).MarshalTraces(traces)), must(new(ptrace.ProtoMarshaler).MarshalTraces(got.Traces)))
		require.Equal(t, must(new(plog.ProtoMarshaler).MarshalLogs(logs)), must(new(plog.ProtoMarshaler).MarshalLogs(got.Logs)))
	}
	assert.Greater(t, lifted, 2000)
	assert.Greater(t, refused, 10)
}

func TestLongValuesArriveInEveryFormat(t *testing.T) {
	long := strings.Repeat(`a "word" `, 40)
	quoted := strconv.Quote(long)
	otlp := strings.Replace(request("a"), `"é \"}\\"`, quoted, 1)
	for name, text := range map[string]string{
		"OTLP":      otlp,
		"Tempo":     `{"trace":` + strings.Replace(otlp, "resourceSpans", "batches", 1) + "}",
		"Jaeger v3": pretty(`{"result":`+otlp+"}", "  "),
		"Jaeger": `{"data":[{"traceID":"1","spans":[{"traceID":"1","spanID":"2","startTime":1,"tags":[{"key":"text","value":` + quoted +
			`},{"key":"otel.status_description","value":` + quoted + `},{"key":"nested","value":{"value":` + quoted + `}}]}]}]}`,
		"span list": `{"trace_id":"1","span_id":"2","start_time":1,"attributes":{"text":` + quoted + `,"stringValue":` + quoted + `}}`,
	} {
		batch, err := DecodeAll("f", strings.NewReader(text))
		require.NoError(t, err, name)
		assert.Equal(t, long, spansOf(batch.Traces)[0].Attributes().AsRaw()["text"], name)
		assert.NotContains(t, string(must(new(ptrace.ProtoMarshaler).MarshalTraces(batch.Traces))), ticketPrefix, name)
	}
}
