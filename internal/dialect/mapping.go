package dialect

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Mapping is a user's own dialect. It takes precedence over the built-in ones.
type Mapping struct {
	// Attributes lists, for a field, the attributes that hold it.
	Attributes map[string][]string `mapstructure:"attributes"`
	// Kinds lists, for a kind of span, the values of the "kind" field that stand for it.
	Kinds map[string][]string `mapstructure:"kinds"`
	// SpanNames lists, for a kind of span, the names that such spans have. A name may end in "*".
	SpanNames map[string][]string `mapstructure:"span_names"`
}

// impliedRoles says what a span of no stated kind is, if it has a key that the user mapped to one of these fields.
var impliedRoles = [fieldCount]role{fieldModel: roleModel, fieldToolName: roleTool, fieldArguments: roleTool, fieldDocuments: roleRetrieval}

// roleOfName goes by the longest name that fits.
func (m Mapping) roleOfName(span string) (found role) {
	if len(m.SpanNames) == 0 {
		return roleNone
	}
	longest := 0
	for kind, names := range m.SpanNames {
		for _, name := range names {
			stem, open := strings.CutSuffix(name, "*")
			if fits := span == name || (open && strings.HasPrefix(span, stem)); fits {
				if fit := 2*len(stem) + 2 - (len(name) - len(stem)); fit > longest {
					longest, found = fit, roleNames[kind]
				}
			}
		}
	}
	return found
}

var fieldNames = map[string]field{
	"kind": fieldKind, "input": fieldInput, "output": fieldOutput, "instructions": fieldInstructions, "tools": fieldTools,
	"tool_calls": fieldCalls, "model": fieldModel, "finish_reason": fieldFinish, "input_tokens": fieldInputTokens, "output_tokens": fieldOutputTokens,
	"tool_name": fieldToolName, "call_id": fieldCallID, "arguments": fieldArguments, "result": fieldResult,
	"documents": fieldDocuments, "agent": fieldAgent, "conversation": fieldConversation, "task": fieldTask,
	"suite": fieldSuite, "status": fieldStatus, "error_message": fieldErrorMessage,
}

var roleNames = map[string]role{
	"agent": roleAgent, "model": roleModel, "tool": roleTool, "retrieval": roleRetrieval,
	"memory_read": roleMemoryRead, "memory_write": roleMemoryWrite, "handoff": roleHandoff, "ignore": roleDetail,
}

// Check names the first entry that is not allowed.
func (m Mapping) Check() error {
	if err := onlyKeys("attributes", m.Attributes, fieldNames); err != nil {
		return err
	}
	if err := onlyKeys("kinds", m.Kinds, roleNames); err != nil {
		return err
	}
	return onlyKeys("span_names", m.SpanNames, roleNames)
}

func onlyKeys[T any](section string, given map[string][]string, allowed map[string]T) error {
	listedUnder := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, ok := allowed[name]; !ok {
			return fmt.Errorf("%s::%s is unknown; use one of %s", section, name, strings.Join(slices.Sorted(maps.Keys(allowed)), ", "))
		}
		for _, value := range given[name] {
			if other, taken := listedUnder[value]; taken && other != name {
				return fmt.Errorf("%s::%s lists %q, which %s::%s lists too", section, name, value, section, other)
			} else if strings.TrimSpace(value) == "" {
				return fmt.Errorf("%s::%s lists an empty name", section, name)
			}
			listedUnder[value] = name
		}
	}
	return nil
}

func (m Mapping) dialect() dialect {
	d := dialect{roles: map[string]role{}, keys: keys{}}
	for name, attributes := range m.Attributes {
		d.keys[fieldNames[name]] = attributes
	}
	for _, name := range slices.Sorted(maps.Keys(m.Kinds)) {
		for _, value := range m.Kinds[name] {
			d.roles[strings.ToLower(value)] = roleNames[name]
		}
	}
	return d
}
