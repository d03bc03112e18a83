package tracefile

import (
	"bytes"
	"crypto/rand"
	"regexp"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// longStrings keeps long attribute values away from the decoders, which take a string with escapes a byte at a time,
// and more than once. They are nearly all of an agent's trace. Each is replaced by a ticket, and put back in what was
// decoded, so pdata alone says what is OTLP. It is not safe for concurrent use.
type longStrings struct {
	unquoter unquoter
	rest     []byte
	lifted   []string
}

const longStringBytes = 128

// No input can hold a ticket, since none can know how they begin.
var ticketPrefix = rand.Text()

// Only in these formats does one key hold attribute values and nothing else.
var (
	otlpOpening   = regexp.MustCompile(`^\{\s*("(result|trace)"\s*:\s*\{\s*)?"(resourceSpans|resourceLogs|batches)"\s*:\s*\[`)
	jaegerOpening = regexp.MustCompile(`^\{\s*("data"\s*:\s*\[\s*\{\s*)?"traceID"\s*:\s*"\w*"\s*,\s*"spans"\s*:\s*\[`)
)

// valueKey is the key of attribute values in the format that data opens as, or nil.
func valueKey(data []byte) []byte {
	const openingBytes = 256
	switch opening := data[:min(len(data), openingBytes)]; {
	case otlpOpening.Match(opening):
		return []byte(`"stringValue"`)
	case jaegerOpening.Match(opening):
		return []byte(`"value"`)
	}
	return nil
}

// lift returns the document with tickets for its long values. That is valid until the next call.
// A string that is not valid stays, for the decoder to refuse.
func (l *longStrings) lift(data []byte) []byte {
	clear(l.lifted)
	l.rest, l.lifted = l.rest[:0], l.lifted[:0]
	key, copied := valueKey(data), 0
	for at := 0; key != nil; {
		found := bytes.Index(data[at:], key)
		if found < 0 {
			break
		}
		at += found + len(key)
		value := bytes.TrimLeft(data[at:], ": ")
		if !isLongString(value) {
			continue
		}
		text, size, ok := l.unquoter.unquote(value)
		if start := len(data) - len(value); ok {
			l.rest = append(append(append(l.rest, data[copied:start]...), '"'), ticketPrefix...)
			l.rest = append(strconv.AppendInt(l.rest, int64(len(l.lifted)), 10), '"')
			l.lifted, copied = append(l.lifted, text), start+size
			at = copied
		}
	}
	if copied == 0 {
		return data
	}
	l.rest = append(l.rest, data[copied:]...)
	return l.rest
}

func isLongString(value []byte) bool {
	if len(value) <= longStringBytes || value[0] != '"' {
		return false
	}
	_, open := skipString(value[:longStringBytes], 1)
	return open
}

// redeem returns the value that text is a ticket for, or else text.
func (l *longStrings) redeem(text string) string {
	if number, isTicket := strings.CutPrefix(text, ticketPrefix); isTicket {
		i, _ := strconv.Atoi(number) // We wrote it.
		return l.lifted[i]
	}
	return text
}

// restore redeems the tickets in what was decoded from the last lift.
func (l *longStrings) restore(b Batch) {
	if len(l.lifted) == 0 {
		return
	}
	for _, resource := range b.Traces.ResourceSpans().All() {
		l.restoreMap(resource.Resource().Attributes())
		for _, scope := range resource.ScopeSpans().All() {
			l.restoreMap(scope.Scope().Attributes())
			for _, span := range scope.Spans().All() {
				l.restoreMap(span.Attributes())
				for _, event := range span.Events().All() {
					l.restoreMap(event.Attributes())
				}
				for _, link := range span.Links().All() {
					l.restoreMap(link.Attributes())
				}
			}
		}
	}
	for _, resource := range b.Logs.ResourceLogs().All() {
		l.restoreMap(resource.Resource().Attributes())
		for _, scope := range resource.ScopeLogs().All() {
			l.restoreMap(scope.Scope().Attributes())
			for _, record := range scope.LogRecords().All() {
				l.restoreMap(record.Attributes())
				l.restoreValue(record.Body())
			}
		}
	}
}

func (l *longStrings) restoreMap(attributes pcommon.Map) {
	for _, value := range attributes.All() {
		l.restoreValue(value)
	}
}

func (l *longStrings) restoreValue(value pcommon.Value) {
	switch {
	case strings.HasPrefix(value.Str(), ticketPrefix):
		value.SetStr(l.redeem(value.Str()))
	case value.Type() == pcommon.ValueTypeMap:
		l.restoreMap(value.Map())
	case value.Type() == pcommon.ValueTypeSlice:
		for _, element := range value.Slice().All() {
			l.restoreValue(element)
		}
	}
}
