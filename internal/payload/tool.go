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
	if known := s.results.get(hash); known != nil {
		return *known
	}
	s.size += entryOverhead
	return *s.results.put(hash, read())
}

// Result reads what a tool returned, without the wrappers that frameworks put around it.
func (s *Store) Result(raw string) run.Result {
	if m := s.toolMessage(raw); m != nil && len(m.Results) == 1 {
		return m.Results[0]
	}
	return s.nestedResult(raw)
}

// toolMessage reads raw if it is a list of one message from a tool, which is how some tool spans hold their content.
func (s *Store) toolMessage(raw string) *run.Message {
	if !strings.HasPrefix(raw, "[") || !strings.Contains(raw[:min(len(raw), 64)], `"parts"`) {
		return nil
	}
	if list := gjson.Parse(raw).Array(); len(list) == 1 {
		return s.message(list[0], run.RoleUser)
	}
	return nil
}

func (s *Store) nestedResult(raw string) run.Result {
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
	case strings.HasPrefix(value.Str, "content=") && strings.Contains(value.Str, " tool_call_id="): // LangChain's message, printed
		value = fromPython("Message(" + value.Str + ")")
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
			if foreign = foreign || content.Exists(); !content.Exists() || key.Str == "content" {
				content = field
			}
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
			foreign = true
		}
	}
	wrapped = content.Exists() && (isMessage || !foreign)
	return source(content), failed && wrapped, wrapped
}

// CallArguments reads the arguments that a model wrote.
func (s *Store) CallArguments(raw string) *run.Text {
	return s.Words(source(parse(raw)))
}

// Arguments reads a tool's input as its span records it: perhaps as a function's args and kwargs, or an MCP request.
func (s *Store) Arguments(raw string) *run.Text {
	value := parse(raw)
	if m := s.toolMessage(raw); m != nil && len(m.Calls) == 1 {
		return m.Calls[0].Arguments
	} else if !value.IsObject() {
		return s.CallArguments(raw)
	}
	raw = value.Raw
	positional, named := value.Get("args"), value.Get("kwargs")
	switch {
	case named.IsObject() && len(named.Map()) > 0:
		raw = named.Raw
	case len(positional.Array()) == 1 && (named.IsObject() || (len(value.Map()) == 1 && strings.HasPrefix(positional.Get("0").Str, `{"`))):
		raw = source(positional.Get("0"))
	case value.Get("tool_name").Exists() && value.Get("arguments").Exists():
		raw = source(value.Get("arguments"))
	case (strings.HasPrefix(raw, `{"input":{`) || strings.HasPrefix(raw, `{"input": {`)) && len(value.Map()) == 1:
		raw = value.Get("input").Raw
	}
	return s.Words(raw)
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
