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
}

var fieldNames = map[string]field{
	"kind": fieldKind, "input": fieldInput, "output": fieldOutput, "instructions": fieldInstructions, "tools": fieldTools,
	"model": fieldModel, "finish_reason": fieldFinish, "input_tokens": fieldInputTokens, "output_tokens": fieldOutputTokens,
	"tool_name": fieldToolName, "call_id": fieldCallID, "arguments": fieldArguments, "result": fieldResult,
	"documents": fieldDocuments, "agent": fieldAgent, "conversation": fieldConversation, "task": fieldTask,
	"status": fieldStatus, "error_message": fieldErrorMessage,
}

var roleNames = map[string]role{
	"agent": roleAgent, "model": roleModel, "tool": roleTool, "retrieval": roleRetrieval,
	"memory_read": roleMemoryRead, "memory_write": roleMemoryWrite, "handoff": roleHandoff, "ignore": roleDetail,
}

// Check names the first key that is not allowed.
func (m Mapping) Check() error {
	if err := onlyKeys("attributes", m.Attributes, fieldNames); err != nil {
		return err
	}
	return onlyKeys("kinds", m.Kinds, roleNames)
}

func onlyKeys[T any](section string, given map[string][]string, allowed map[string]T) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, ok := allowed[name]; !ok {
			return fmt.Errorf("%s::%s is unknown; use one of %s", section, name, strings.Join(slices.Sorted(maps.Keys(allowed)), ", "))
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
