package tracefile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

const observationPrefix = "langfuse.observation."

func isLangfuseObservation(record object) bool {
	return record.has("id") && record.has("traceId") && record.has("startTime") && record.has("type")
}

// addLangfuseTrace turns observations back into the spans that Langfuse's SDK would send.
func (b *builder) addLangfuseTrace(trace object, observations gjson.Result) {
	var records, roots []object
	for _, value := range observations.Array() {
		if !value.IsObject() {
			b.lost.addError(errors.New("this Langfuse export lists its observations by id only; download a trace, or export observations"))
			return
		}
		record := object(value.Map())
		if !record.has("traceId") {
			record["traceId"] = trace["id"]
		}
		if records = append(records, record); record["parentObservationId"].Str == "" {
			roots = append(roots, record)
		}
	}
	switch {
	case len(roots) == 1 && !roots[0].has("input", "output"):
		roots[0]["input"], roots[0]["output"] = trace["input"], trace["output"]
	case len(roots) > 1 && trace.has("id"):
		records = append(records, adoptRoots(trace, roots))
	}
	for _, record := range records {
		b.addLangfuseObservation(record, trace)
	}
}

// adoptRoots makes an observation of the trace itself, which is the root in SDKs that do not use OpenTelemetry.
func adoptRoots(trace object, roots []object) object {
	root := object{
		"id": text("trace " + trace["id"].Str), "traceId": trace["id"], "type": text("span"),
		"name": trace["name"], "input": trace["input"], "output": trace["output"], "metadata": trace["metadata"],
	}
	var first, last pcommon.Timestamp
	for _, child := range roots {
		child["parentObservationId"] = root["id"]
		for _, value := range []gjson.Result{child["startTime"], child["endTime"]} {
			t, _ := parseTime(value, time.Millisecond) // A bad time is reported with its own observation.
			if t != 0 && (first == 0 || t < first) {
				first, root["startTime"] = t, value
			}
			if t > last {
				last, root["endTime"] = t, value
			}
		}
	}
	return root
}

func (b *builder) addLangfuseObservation(record, trace object) {
	var (
		f          fields
		traceID    pcommon.TraceID
		id, parent pcommon.SpanID
	)
	langfuseID(traceID[:], record["traceId"].String())
	langfuseID(id[:], record["id"].String())
	langfuseID(parent[:], record["parentObservationId"].String())
	span := ptrace.NewSpan()
	span.SetName(record["name"].Str)
	span.SetTraceID(traceID)
	span.SetSpanID(id)
	span.SetParentSpanID(parent)
	f.require(record, "startTime")
	span.SetStartTimestamp(f.time(record["startTime"], time.Millisecond))
	span.SetEndTimestamp(f.time(record.first("endTime", "startTime"), time.Millisecond))
	if record["level"].Str == "ERROR" { // Langfuse makes this level of other instrumentations' error status.
		span.Status().SetCode(ptrace.StatusCodeError)
		span.Status().SetMessage(record["statusMessage"].Str)
	}

	metadata := unwrapped(record["metadata"])
	if strings.HasPrefix(metadata.Str, "{") {
		if err := checkObject([]byte(metadata.Str)); err == nil {
			metadata = gjson.Parse(metadata.Str)
		} else if errors.Is(err, errTooDeep) {
			f.note(err)
		}
	}
	putAttributes(span.Attributes(), append(langfuseMetadata(metadata), langfuseFields(record, trace)...))
	resource, scope := metadata.Get("resourceAttributes"), metadata.Get("scope")
	b.add(span, f.err, origin{resource.Raw, scope.Get("name").Str, scope.Get("version").Str},
		func() []attribute { return membersOf(resource) })
}

// langfuseMetadata returns the span's original attributes, and the metadata that the application set.
func langfuseMetadata(metadata gjson.Result) (attributes []attribute) {
	for _, member := range membersOf(metadata) {
		switch {
		case member.key == "attributes" && member.value.IsObject():
			for _, original := range membersOf(member.value) {
				attributes = append(attributes, attribute{original.key, flattened(original.value)})
			}
		case member.key != "resourceAttributes" && member.key != "scope":
			attributes = append(attributes, attribute{observationPrefix + "metadata." + member.key, flattened(member.value)})
		}
	}
	return attributes
}

func langfuseFields(record, trace object) (attributes []attribute) {
	add := func(key string, value gjson.Result) {
		if value.Type != gjson.Null {
			attributes = append(attributes, attribute{key, text(compact(value))})
		}
	}
	add(observationPrefix+"type", text(strings.ToLower(record["type"].Str)))
	add(observationPrefix+"input", unwrapped(record["input"]))
	add(observationPrefix+"output", unwrapped(record["output"]))
	add(observationPrefix+"status_message", record["statusMessage"])
	add(observationPrefix+"model.name", record.first("model", "providedModelName"))
	if record["level"].Str != "DEFAULT" {
		add(observationPrefix+"level", record["level"])
	}
	for _, field := range [][2]string{
		{"model.parameters", "modelParameters"}, {"usage_details", "usageDetails"}, {"cost_details", "costDetails"},
	} {
		if value := record[field[1]]; compact(value) != "{}" {
			add(observationPrefix+field[0], value)
		}
	}
	for _, holder := range []object{record, trace} {
		add("session.id", holder["sessionId"])
		add("user.id", holder["userId"])
	}
	return attributes
}

// unwrapped undoes the second encoding that the download gives to some strings.
func unwrapped(value gjson.Result) gjson.Result {
	if strings.HasPrefix(value.Str, `"`) && gjson.Valid(value.Str) {
		return gjson.Parse(value.Str)
	}
	return value
}

// flattened returns to JSON text what Langfuse parsed out of a string attribute.
func flattened(value gjson.Result) gjson.Result {
	nested := func(element gjson.Result) bool { return element.Type == gjson.JSON }
	if value.IsObject() || value.IsArray() && slices.ContainsFunc(value.Array(), nested) {
		return text(compact(value))
	}
	return value
}

// compact is a string's text or any other value's JSON, the same however the file was indented.
func compact(value gjson.Result) string {
	if value.Type == gjson.JSON {
		return value.Get("@ugly").Raw
	}
	return value.String()
}

// langfuseID keeps an id that is hex of the right length, or a UUID that fits, and hashes any other.
func langfuseID(id []byte, name string) {
	if raw, err := hex.DecodeString(strings.ReplaceAll(name, "-", "")); err == nil && len(raw) == len(id) {
		copy(id, raw)
	} else if name != "" {
		sum := sha256.Sum256([]byte(name))
		copy(id, sum[:])
	}
}
