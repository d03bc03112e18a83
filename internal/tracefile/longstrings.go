package tracefile

import (
	"bytes"
	"crypto/rand"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// longStrings keeps the long attribute values of OTLP JSON away from pdata, which takes a string with escapes a byte
// at a time. They are nearly all of an agent's trace. Each is replaced by a ticket, and put back in what pdata
// decoded, so pdata alone says what is OTLP. It is not safe for concurrent use.
type longStrings struct {
	unquoter unquoter
	rest     []byte
	lifted   []string
}

const longStringBytes = 128

var (
	stringValueKey = []byte(`"stringValue"`)
	// No input can hold a ticket, since none can know how they begin.
	ticketPrefix = rand.Text()
)

// lift returns the document with tickets for its long values. That is valid until the next call.
// A string that is not valid stays, for pdata to refuse.
func (l *longStrings) lift(data []byte) []byte {
	clear(l.lifted)
	l.rest, l.lifted = l.rest[:0], l.lifted[:0]
	copied := 0
	for at := 0; ; {
		key := bytes.Index(data[at:], stringValueKey)
		if key < 0 {
			break
		}
		at += key + len(stringValueKey)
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
	if number, isTicket := strings.CutPrefix(value.Str(), ticketPrefix); isTicket {
		i, _ := strconv.Atoi(number) // We wrote it.
		value.SetStr(l.lifted[i])
	} else if value.Type() == pcommon.ValueTypeMap {
		l.restoreMap(value.Map())
	} else if value.Type() == pcommon.ValueTypeSlice {
		for _, element := range value.Slice().All() {
			l.restoreValue(element)
		}
	}
}
