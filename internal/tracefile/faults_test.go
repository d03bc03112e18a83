package tracefile

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABadLineIsNamedAndTheRestIsRead(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(request("b"), old, replacement, 1) }
	for line, cause := range map[string]string{
		"disk full":                                                                  "not a JSON object",
		`{"level":"info"}`:                                                           "JSON, but not OTLP",
		with(`"kind":3`, `"kind":3,`):                                                "not valid JSON",
		with(`"kind":3`, `"kind":"sideways"`):                                        `not valid OTLP near "kind": "unknown string value"`,
		with("00010203040506ff", "no such id"):                                       `spanId: "no such id" is not an id of 8 bytes`,
		with("spanId", "id"):                                                         `span "b": no trace id or no span id`,
		with("scopeSpans", "groups"):                                                 "the spans are not under scopeSpans",
		with(`"stringValue"`, `"string"`):                                            `unknown kind of value "string"`,
		`{"a":` + strings.Repeat("[", 100_000):                                       "nested deeper than the limit of 500",
		`{"data":null,"errors":[{"code":404,"msg":"trace not found"}]}`:              `Jaeger holds an error: "trace not found"`,
		`{"error":{"httpCode":404,"message":"No traces found"}}`:                     `Jaeger holds an error: "No traces found"`,
		`{"trace":{},"status":"PARTIAL","message":"too large"}`:                      "only part of the trace",
		`{"id":"t","projectId":"p","observations":["a"]}`:                            "by id only",
		`{"trace_id":"1","span_id":"2","start_time":"noon","attributes":{}}`:         `"noon" is not a time`,
		`{"trace_id":"1","span_id":"2","start_time":1,"attributes":[]}`:              "attributes are not a JSON object",
		`{"trace_id":"1","span_id":"2","start_time":1,"attributes":{},"status":"x"}`: `"x" is not a status`,
	} {
		names, messages := decodeText(t, request("a")+"\n"+line+"\n"+request("c"))
		assert.Equal(t, []string{"a", "c"}, names, cause)
		require.Len(t, messages, 1, cause)
		assert.Contains(t, messages[0], "f:2: ")
		assert.Contains(t, messages[0], cause)
	}
}

func TestABadSpanCostsOnlyItself(t *testing.T) {
	names, messages := decodeText(t, strings.Replace(request("a"), `"spans":[`, `"spans":[{"name":"x"},{},`, 1))
	assert.Equal(t, []string{"a"}, names)
	assert.Equal(t, []string{`f:1: span "x": no trace id or no span id (and 1 more)`}, messages)
}

func TestAFaultInAPrettyDocumentHasItsOwnLine(t *testing.T) {
	_, messages := decodeText(t, "\n"+strings.Replace(pretty(request("a"), " "), `"name":`, `"name"`, 1))
	require.Len(t, messages, 1)
	assert.Contains(t, messages[0], "f:11: not valid JSON")
}

func TestInputWithoutTracesIsOneError(t *testing.T) {
	for _, text := range []string{"", "{}", "[]", `{"resourceSpans":[]}`, `{"data":[]}`, "# Notes\n\nwords\n", `{"a":1}` + "\n" + `{"a":2}`, "\x00\x01\x02"} {
		_, err := DecodeAll("f", strings.NewReader(text))
		require.ErrorIs(t, err, ErrNoTraces, text)
		assert.NotContains(t, err.Error(), "\n", text)
	}
}

func TestACutFileIsReadAsFarAsItGoes(t *testing.T) {
	a, b := request("a"), request("b")
	for name, text := range map[string]string{
		"array":    "[" + a + ",\n" + b[:40],
		"open":     "[" + a + ",",
		"pretty":   pretty("["+a+","+b+"]", " ")[:len(pretty(a, " "))+200],
		"gzip":     gzipped(a+"\n") + gzipped(b)[:30],
		"protobuf": protobuf(a) + protobuf(b)[:30],
		"exporter": framed(protobuf(a)) + framed(protobuf(b))[:30],
		"length":   framed(protobuf(a)) + "\xff\xff\xff\xff",
		"damaged":  framed(protobuf(a)) + framed(protobuf(b)[:30]),
	} {
		names, messages := decodeText(t, text)
		assert.Equal(t, []string{"a"}, names, name)
		assert.Len(t, messages, 1, name)
	}
}

func TestACutSpanInConsoleOutputIsNotTakenForProgramOutput(t *testing.T) {
	text := string(must(os.ReadFile("testdata/console.txt")))
	for _, end := range []int{strings.Index(text, "invoke_agent"), len(text) - 40} {
		names, messages := decodeText(t, text[:end])
		assert.Equal(t, []string{"execute_tool weather"}, names)
		assert.Equal(t, []string{"f:88: " + errCut.Error()}, messages)
	}
}

func TestAReadErrorIsReported(t *testing.T) {
	batch, err := DecodeAll("f", io.MultiReader(strings.NewReader(request("a")), iotest.ErrReader(io.ErrClosedPipe)))
	require.ErrorIs(t, err, io.ErrClosedPipe)
	assert.Equal(t, 1, batch.Traces.SpanCount())
}

func TestMessagesAboutOneFileAreBounded(t *testing.T) {
	names, messages := decodeText(t, strings.Repeat("x\n", 30)+request("a")+strings.Repeat("\nx", 70))
	assert.Equal(t, []string{"a"}, names)
	require.Len(t, messages, maxErrors+1)
	assert.Equal(t, "f: 80 more parts could not be read", messages[maxErrors])
}

func TestADocumentOverTheLimitIsSkipped(t *testing.T) {
	var docs []document
	text := request(strings.Repeat("x", 1<<20)) + "\n" + request("a")
	require.NoError(t, splitText(strings.NewReader(text), 1000, func(doc document) bool {
		docs = append(docs, doc)
		return true
	}))
	assert.Equal(t, []document{{line: 1, err: errTooLarge}, {line: 2, data: []byte(request("a"))}}, docs)
}

func FuzzDecode(f *testing.F) {
	for _, text := range spellings() {
		f.Add([]byte(text))
	}
	for _, name := range []string{"console.txt", "jaeger.json", "langfuse.json"} {
		f.Add(must(os.ReadFile("testdata/" + name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		batch, err := DecodeAll("f", strings.NewReader(string(data)))
		require.True(t, err != nil || !batch.empty(), "neither data nor an error")
		for _, span := range spansOf(batch.Traces) {
			require.False(t, lacksIDs(span))
		}
	})
}
