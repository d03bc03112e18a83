package tracefile

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

type attribute struct {
	key   string
	value gjson.Result
}

func text(s string) gjson.Result { return gjson.Result{Type: gjson.String, Str: s} }

// membersOf lists an object's members in order.
func membersOf(value gjson.Result) (members []attribute) {
	if value.IsObject() {
		for key, member := range value.ForEach {
			members = append(members, attribute{key.Str, member})
		}
	}
	return members
}

// putAttributes fills an empty map. Of two equal keys the later wins.
func putAttributes(to pcommon.Map, attributes []attribute) {
	const many = 4096
	if len(attributes) <= many {
		to.EnsureCapacity(len(attributes))
		for _, a := range attributes {
			setValue(to.PutEmpty(a.key), a.value)
		}
		return
	}
	// Each PutEmpty searches the map. FromRaw does not, at the price of the keys' order.
	raw := make(map[string]any, len(attributes))
	for _, a := range attributes {
		value := pcommon.NewValueEmpty()
		setValue(value, a.value)
		raw[a.key] = value.AsRaw()
	}
	_ = to.FromRaw(raw) // It takes all that AsRaw gives.
}

func setValue(to pcommon.Value, value gjson.Result) {
	switch {
	case value.Type == gjson.String:
		to.SetStr(value.Str)
	case value.IsBool():
		to.SetBool(value.Bool())
	case value.Type == gjson.Number:
		if n, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
			to.SetInt(n)
		} else {
			to.SetDouble(value.Num)
		}
	case value.IsArray():
		slice := to.SetEmptySlice()
		for _, element := range value.Array() {
			setValue(slice.AppendEmpty(), element)
		}
	case value.IsObject():
		putAttributes(to.SetEmptyMap(), membersOf(value))
	}
}

// parseTime reads ISO 8601 text, in UTC unless it names a zone, or a whole number of units since 1970. Null is the zero time.
func parseTime(value gjson.Result, unit time.Duration) (pcommon.Timestamp, error) {
	if value.Type == gjson.Null {
		return 0, nil
	}
	if n, err := strconv.ParseUint(value.String(), 10, 64); err == nil && n < 1<<63/uint64(unit) {
		return pcommon.Timestamp(n * uint64(unit)), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, strings.Replace(value.Str, " ", "T", 1)); err == nil {
			return pcommon.NewTimestampFromTime(t), nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a time", value.String())
}

// fields reads the ids and times of one record, and keeps the first fault.
type fields struct{ err error }

func (f *fields) note(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *fields) require(record object, key string) {
	if !record.has(key) {
		f.note(fmt.Errorf("no %s", key))
	}
}

func (f *fields) time(value gjson.Result, unit time.Duration) pcommon.Timestamp {
	t, err := parseTime(value, unit)
	f.note(err)
	return t
}

func (f *fields) traceID(value gjson.Result) (id pcommon.TraceID) {
	f.note(parseJSONID(id[:], value))
	return id
}

func (f *fields) spanID(value gjson.Result) (id pcommon.SpanID) {
	f.note(parseJSONID(id[:], value))
	return id
}

var spanKinds = map[string]ptrace.SpanKind{
	"internal": ptrace.SpanKindInternal, "server": ptrace.SpanKindServer, "client": ptrace.SpanKindClient,
	"producer": ptrace.SpanKindProducer, "consumer": ptrace.SpanKindConsumer,
}

var statusCodes = map[string]ptrace.StatusCode{
	"": ptrace.StatusCodeUnset, "unset": ptrace.StatusCodeUnset, "ok": ptrace.StatusCodeOk, "error": ptrace.StatusCodeError,
	"0": ptrace.StatusCodeUnset, "1": ptrace.StatusCodeOk, "2": ptrace.StatusCodeError,
}

// statusCode refuses a word that it does not know, which might mean an error.
func (f *fields) statusCode(value gjson.Result) ptrace.StatusCode {
	code, ok := statusCodes[enumWord(value)]
	if !ok {
		f.note(fmt.Errorf("%.40q is not a status", value.String()))
	}
	return code
}

// enumWord makes "client" of "SpanKind.CLIENT", "SPAN_KIND_CLIENT" and "Client".
func enumWord(value gjson.Result) string {
	name := value.String()
	return strings.ToLower(name[strings.LastIndexAny(name, "._")+1:])
}
