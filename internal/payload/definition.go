package payload

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/run"
)

// Tools reads tool definitions. It returns nil if there are none.
func (s *Store) Tools(raws ...string) *run.Toolset {
	var hash uint64
	for _, raw := range raws {
		hash = xxh3.HashStringSeed(raw, hash)
	}
	if known, ok := s.toolsets[hash]; ok {
		return known
	}
	read := func(own *Store) *run.Toolset {
		set := &run.Toolset{}
		for _, raw := range raws {
			own.addTools(set, parse(raw), 0)
			set.Incomplete = set.Incomplete || isCutShort(raw)
		}
		return set
	}
	set := s.adoptTools(s.common().toolsets.get(s.common(), read, raws...))
	if s.size += entryOverhead * (1 + len(set.Tools)); len(set.Tools) == 0 {
		set = nil
	}
	return put(&s.toolsets, hash, set)
}

// isCutShort also knows JSON that a length limit happened to cut just after an inner bracket.
func isCutShort(raw string) bool {
	isJSON := strings.HasPrefix(raw, `[{"`) || strings.HasPrefix(raw, `["`) || strings.HasPrefix(raw, `{"`)
	return !strings.ContainsAny(raw[max(0, len(raw)-2):], "]}") || (isJSON && !gjson.Valid(raw))
}

func (s *Store) addTools(set *run.Toolset, value gjson.Result, depth int) {
	if value.Type == gjson.String {
		value = parse(value.Str)
	}
	if depth == 1 && value.Type == gjson.String && value.Str != "" && !strings.ContainsAny(value.Str, " ([{") { // a list of names
		set.Tools = append(set.Tools, &run.Tool{Name: s.Name(value.Str)})
	}
	if value.Type != gjson.JSON || depth > maxDepth {
		return
	}
	var tool run.Tool
	before := len(set.Tools)
	for key, field := range value.ForEach {
		switch key.Str {
		case "", "function", "data", "tools", "toolSpec", "functionDeclarations", "function_declarations", "function_tools", "output_tools":
			s.addTools(set, field, depth+1)
		case "name":
			tool.Name = s.Name(field.Str)
		case "annotations", "metadata":
			tool.ReadOnly = tool.ReadOnly || field.Get("[readOnlyHint,read_only_hint,annotations.readOnlyHint].0").Type == gjson.True
		case "description":
			tool.Description = s.Words(field.Str)
		case "parameters", "inputSchema", "input_schema", "parameters_json_schema", "parametersJsonSchema":
			if inner := field.Get("json"); inner.IsObject() { // Bedrock
				field = inner
			}
			if field.Type != gjson.Null {
				tool.Schema = s.Words(source(field))
			}
		}
	}
	if tool.Name != "" && len(set.Tools) == before {
		set.Tools = append(set.Tools, &tool)
	}
}

// Schema reads the schema of a tool's arguments, which some frameworks give as its properties alone.
func (s *Store) Schema(raw string) *run.Text {
	return s.once(raw, schemaSeed, func() (schema run.Result) {
		value := parse(raw)
		if !value.IsObject() || raw == "{}" {
			return schema
		}
		onlyProperties, typed := true, true
		for _, property := range value.ForEach {
			onlyProperties = onlyProperties && property.IsObject()
			typed = typed && property.Get("[type,anyOf,$ref,enum].0").Exists()
		}
		switch {
		case onlyProperties && typed:
			schema.Content = s.Words(`{"type":"object","properties":` + value.Raw + `}`)
		case value.Get("properties").IsObject():
			schema.Content = s.Words(value.Raw)
		}
		return schema
	}).Content
}
