package tracefile

import (
	"fmt"
	"math/rand/v2"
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

		got, err := long.unmarshal(data, false)
		require.Equal(t, tracesErr != nil || logsErr != nil, err != nil, "%s", data)
		if err != nil {
			refused++
			continue
		}
		lifted += len(long.lifted)
		require.Equal(t, must(new(ptrace.ProtoMarshaler).MarshalTraces(traces)), must(new(ptrace.ProtoMarshaler).MarshalTraces(got.Traces)))
		require.Equal(t, must(new(plog.ProtoMarshaler).MarshalLogs(logs)), must(new(plog.ProtoMarshaler).MarshalLogs(got.Logs)))
	}
	assert.Greater(t, lifted, 2000)
	assert.Greater(t, refused, 10)
}
