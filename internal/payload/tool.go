package payload

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/run"
)

// Seeds keep apart the same bytes read for different purposes.
const (
	resultSeed = iota
	instructionsSeed
	schemaSeed
)

func (s *Store) once(raw string, seed uint64, read func() run.Result) run.Result {
	hash := xxh3.HashStringSeed(raw, seed)
	if known, ok := s.results[hash]; ok {
		return known
	}
	s.size += entryOverhead
	return s.results.put(hash, read())
}

// Result reads what a tool returned, without the wrappers that frameworks put around it.
func (s *Store) Result(raw string) run.Result {
	return s.once(raw, resultSeed, func() (result run.Result) {
		for range maxDepth {
			inner, failed, wrapped := unwrapResult(parse(raw))
			if result.IsError = result.IsError || failed; !wrapped || inner == raw {
				break
			}
			raw = inner
		}
		if raw != "{}" { // Some frameworks write this when content is switched off.
			result.Content = s.Text(raw)
		}
		return result
	})
}

// unwrapResult takes off one wrapper. An object is one only if all of its keys are a wrapper's.
func unwrapResult(value gjson.Result) (inner string, failed, wrapped bool) {
	switch {
	case value.Type == gjson.String:
		return value.Str, false, true
	case value.IsArray():
		if !areParts(value) {
			return "", false, false
		}
		var texts []string
		for _, part := range value.ForEach {
			if text := part.Get("[text,json].0"); text.Exists() {
				texts = append(texts, source(text))
			}
		}
		return strings.Join(texts, "\n"), false, len(texts) > 0
	}
	var content gjson.Result
	isMessage, foreign := false, false
	for key, field := range value.ForEach {
		switch key.Str {
		case "content", "result", "output", "outputs", "value", "kwargs", "data":
			foreign = foreign || content.Exists()
			content = field
		case "is_error", "isError":
			failed = field.Bool()
		case "lc", "tool_call_id", "toolUseId", "tool_use_id":
			isMessage = true
		case "type":
			failed = failed || strings.HasPrefix(field.Str, "error-")
			foreign = foreign || (field.Str != "tool" && field.Str != "json" && field.Str != "text" && !failed)
		case "status":
			failed, foreign = failed || field.Str == "error", true
		case "id", "name", "role", "additional_kwargs", "response_metadata", "metadata", "artifact":
			foreign = true
		case "structuredContent", "meta", "_meta":
		default:
			if !isMessage {
				return "", false, false
			}
		}
	}
	wrapped = content.Exists() && (isMessage || !foreign)
	return source(content), failed && wrapped, wrapped
}

// CallArguments reads the arguments that a model wrote.
func (s *Store) CallArguments(raw string) *run.Text {
	if value := parse(raw); value.Type == gjson.String {
		raw = value.Str
	}
	return s.Words(raw)
}

// Arguments reads a tool's input as its span records it: perhaps as a function's args and kwargs, or an MCP request.
func (s *Store) Arguments(raw string) *run.Text {
	value := parse(raw)
	if !value.IsObject() {
		return s.CallArguments(raw)
	}
	raw = value.Raw
	positional, named := value.Get("args"), value.Get("kwargs")
	switch {
	case named.IsObject() && len(named.Map()) > 0:
		raw = named.Raw
	case named.IsObject() && len(positional.Array()) == 1:
		raw = source(positional.Get("0"))
	case value.Get("tool_name").Exists() && value.Get("arguments").Exists():
		raw = source(value.Get("arguments"))
	case (strings.HasPrefix(raw, `{"input":{`) || strings.HasPrefix(raw, `{"input": {`)) && len(value.Map()) == 1:
		raw = value.Get("input").Raw
	}
	return s.Words(raw)
}

// Tools reads tool definitions. It returns nil if there are none.
func (s *Store) Tools(raws ...string) *run.Toolset {
	var hash uint64
	for _, raw := range raws {
		hash = xxh3.HashStringSeed(raw, hash)
	}
	if known, ok := s.toolsets[hash]; ok {
		return known
	}
	set := &run.Toolset{}
	for _, raw := range raws {
		s.addTools(set, parse(raw), 0)
		set.Incomplete = set.Incomplete || !strings.ContainsAny(raw[max(0, len(raw)-2):], "]}")
	}
	if s.size += entryOverhead * (1 + len(set.Tools)); len(set.Tools) == 0 {
		set = nil
	}
	return s.toolsets.put(hash, set)
}

func (s *Store) addTools(set *run.Toolset, value gjson.Result, depth int) {
	if value.Type == gjson.String {
		value = parse(value.Str)
	}
	if value.Type != gjson.JSON || depth > maxDepth {
		return
	}
	var tool run.Tool
	before := len(set.Tools)
	for key, field := range value.ForEach {
		switch key.Str {
		case "", "function", "tools", "toolSpec", "functionDeclarations", "function_declarations", "function_tools", "output_tools":
			s.addTools(set, field, depth+1)
		case "name":
			tool.Name = s.Name(field.Str)
		case "description":
			tool.Description = s.Words(field.Str)
		case "parameters", "inputSchema", "input_schema", "parameters_json_schema", "parametersJsonSchema":
			if strings.HasPrefix(field.Raw, `{"json"`) { // Bedrock
				field = field.Get("json")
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

// Documents reads what a retrieval found. It returns nil if raw holds no list.
func (s *Store) Documents(raw string) []run.Document {
	list := parse(raw)
	if list.IsObject() {
		list = list.Get("[documents,results,nodes,matches,hits,records,output,outputs].0")
	}
	if !list.IsArray() {
		return nil
	}
	documents := []run.Document{}
	for _, item := range list.ForEach {
		var document run.Document
		s.document(&document, item, 0)
		documents = append(documents, document)
	}
	s.size += entryOverhead * len(documents)
	return documents
}

func (s *Store) document(document *run.Document, item gjson.Result, depth int) {
	if !item.IsObject() || depth > maxDepth {
		document.Content = s.Words(source(item))
		return
	}
	unknown := false
	for key, field := range item.ForEach {
		switch key.Str {
		case "id":
			document.ID = s.Name(field.String())
		case "content", "pageContent", "page_content", "text", "snippet":
			document.Content = s.Words(source(field))
		case "metadata":
			document.Metadata = s.Words(source(field))
		case "score", "similarity", "relevance_score":
			document.Score, document.Scored = field.Float(), field.Type == gjson.Number
		case "kwargs", "node", "document":
			s.document(document, field, depth+1)
		default:
			unknown = true
		}
	}
	if document.Content == nil && unknown {
		document.Content = s.Words(item.Raw)
	}
}

// Digest is equal for two texts that hold the same JSON, whatever its spacing and the order of its keys.
func Digest(t *run.Text) uint64 {
	if t == nil {
		return 0
	}
	return digest(parse(t.Value), 0)
}

func digest(value gjson.Result, depth int) (hash uint64) {
	if value.Type != gjson.JSON || depth > maxDepth {
		return xxh3.HashString(value.String())
	}
	for key, field := range value.ForEach {
		hash += xxh3.HashStringSeed(key.Str, digest(field, depth+1)+uint64(key.Num))
	}
	return hash + 1
}
