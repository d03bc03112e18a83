// Package schema checks a call's arguments against the tool's JSON Schema. Schemas come from traces, so none may
// make it fetch anything or work for long.
package schema

import (
	"errors"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"github.com/tidwall/gjson"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Larger schemas and arguments are not checked.
const maxBytes = 64 << 10

// Violation is a rule that an argument breaks.
type Violation struct {
	// Path leads to the argument, as in "flights.0.date". It is empty when the arguments as a whole are wrong.
	Path string
	Rule string
}

// Check returns the first violation. A schema that cannot be read finds none.
func Check(tool *run.Tool, arguments *run.Text) (Violation, bool) {
	if tool == nil || tool.Schema == nil || arguments == nil || max(len(tool.Schema.Value), len(arguments.Value)) > maxBytes {
		return Violation{}, false
	}
	// Anything else may be the framework's rendering rather than the model's writing.
	if !gjson.Parse(arguments.Value).IsObject() || strings.HasPrefix(arguments.Value, "{'") {
		return Violation{}, false
	}
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(arguments.Value))
	if err != nil {
		return Violation{Rule: "the arguments must be valid JSON"}, true
	}
	var invalid *jsonschema.ValidationError
	if compiled := compile(tool.Schema.Value); compiled != nil && errors.As(compiled.Validate(instance), &invalid) {
		return firstViolation(invalid), true
	}
	return describedDate(tool.Schema, arguments)
}

// An agent offers the same tools in every run, so the latest schemas are kept compiled.
var recent, _ = lru.New[string, *jsonschema.Schema](64) // Only a size below 1 fails.

func compile(source string) *jsonschema.Schema {
	compiled, known := recent.Get(source)
	if known {
		return compiled
	}
	if document, err := jsonschema.UnmarshalJSON(strings.NewReader(source)); err == nil {
		const name = "urn:tool"
		compiler := jsonschema.NewCompiler()
		compiler.UseLoader(jsonschema.SchemeURLLoader{})
		if compiler.AddResource(name, selfContained(document)) == nil {
			compiled, _ = compiler.Compile(name)
		}
	}
	recent.Add(strings.Clone(source), compiled)
	return compiled
}

// firstViolation picks by path and wording, since the validator reports in no fixed order.
func firstViolation(e *jsonschema.ValidationError) Violation {
	if len(e.Causes) > 0 {
		violations := make([]Violation, len(e.Causes))
		for i, cause := range e.Causes {
			violations[i] = firstViolation(cause)
		}
		return slices.MinFunc(violations, func(a, b Violation) int { return strings.Compare(a.Path+"\x00"+a.Rule, b.Path+"\x00"+b.Rule) })
	}
	path := slices.Clone(e.InstanceLocation)
	switch broken := e.ErrorKind.(type) {
	case *kind.Required:
		path = append(path, broken.Missing[0])
	case *kind.AdditionalProperties:
		slices.Sort(broken.Properties)
		path = append(path, broken.Properties[0])
	}
	return Violation{Path: strings.Join(path, "."), Rule: e.ErrorKind.LocalizedString(message.NewPrinter(language.English))}
}

var (
	dateFormats  = text.NewLexicon("yyyy mm dd, iso 8601 date, iso 8601 datetime, iso 8601 timestamp, iso 8601 time, iso date, iso datetime, iso timestamp, rfc 3339, rfc3339")
	alternatives = text.NewLexicon("or, either, natural, relative, also")
)

// describedDate finds words where a date should be. Most schemas state that format only in a description.
func describedDate(source, arguments *run.Text) (Violation, bool) {
	properties := gjson.Get(source.Value, "properties").Map()
	for name, value := range gjson.Parse(arguments.Value).ForEach {
		property := properties[name.Str]
		description, format := text.Scan(property.Get("description").Str), property.Get("format").Str
		stated := dateFormats.In(description.Words) && !alternatives.In(description.Words)
		if value.Str == "" || (!stated && format != "date" && format != "date-time") || value.Str[0]-'0' <= 9 {
			continue
		}
		if !stated {
			return Violation{Path: name.Str, Rule: "the format must be " + format}, true
		}
		return Violation{Path: name.Str, Rule: description.Raw}, true
	}
	return Violation{}, false
}
