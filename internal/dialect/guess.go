package dialect

import (
	"iter"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/text"
)

// ending says what a name probably means if it ends in one of the phrases.
type ending[T any] struct {
	phrases *text.Lexicon
	meaning T
}

// byEnding prefers the longest phrase.
func byEnding[T any](endings []ending[T], words []text.Word) (meaning T, found bool) {
	for length := min(len(words), 3); length > 0; length-- {
		for _, e := range endings {
			if e.phrases.At(words[len(words)-length:]) == length {
				return e.meaning, true
			}
		}
	}
	return meaning, false
}

var fieldEndings = []ending[field]{
	{text.NewLexicon("output messages, response messages, response body, response text, response content, output text, output data, output, " +
		"outputs, completion, completions, response, result, answer, reply, choices, return value, output value, output json, response json"), fieldOutput},
	{text.NewLexicon("input, inputs, prompt, prompts, request, request body, request data, messages, history, args, arguments, params, parameters, " +
		"query, question, input value, input data, input text, input json, request json, messages json"), fieldInput},
	{text.NewLexicon("system prompt, instructions, system instruction, system message"), fieldInstructions},
	{text.NewLexicon("model parameters, model params, invocation parameters, invocation params"), fieldParameters},
	{text.NewLexicon("tool, tool name, tool id name, tool call name, function name"), fieldToolName},
	{text.NewLexicon("call id, tool use id, tool id"), fieldCallID},
	{text.NewLexicon("tool calls, function calls"), fieldCalls},
	{text.NewLexicon("tools, functions, tool definitions"), fieldTools},
	{text.NewLexicon("documents, docs"), fieldDocuments},
	{text.NewLexicon("model, model name, model id"), fieldModel},
	{text.NewLexicon("finish reason, finish reasons, stop reason"), fieldFinish},
	{text.NewLexicon("input tokens, prompt tokens, tokens input, tokens prompt, tokens in"), fieldInputTokens},
	{text.NewLexicon("output tokens, completion tokens, tokens output, tokens completion, tokens out"), fieldOutputTokens},
	{text.NewLexicon("max tokens"), fieldMaxTokens},
	{text.NewLexicon("error, error message"), fieldErrorMessage},
	{text.NewLexicon("status, state, is error"), fieldStatus},
	{text.NewLexicon("agent name"), fieldAgent},
	{text.NewLexicon("conversation id, session id"), fieldConversation},
	{text.NewLexicon("type, kind, subtype, operation"), fieldKind},
}

var roleEndings = []ending[role]{
	{text.NewLexicon("llm, chat, completion, completions, generation, inference, model, llm call, model call, llm request, model request, " +
		"generate content, responses"), roleModel},
	{text.NewLexicon("tool, tool call, tool use, tool execution, tool run, function call"), roleTool},
	{text.NewLexicon("retriever, retrieval, retrieve"), roleRetrieval},
	{text.NewLexicon("agent, agent run"), roleAgent},
}

// roleInKind reads a kind that no dialect lists, such as "chat.completions".
func roleInKind(kind string) role {
	const longest = 64
	role, _ := byEnding(roleEndings, text.NameWords(kind[max(0, len(kind)-longest):]))
	return role
}

// roleInName also tries the first word, as in "tool: get_weather".
func roleInName(name string) role {
	first := roleInKind(name[:max(0, strings.IndexAny(name, " .:_"))])
	if last := roleInKind(name); first != roleTool && last != roleNone {
		return last
	}
	return first
}

// guessField tells what a key that no dialect knows holds, from its last words and its value's type.
func guessField(key string, value pcommon.Value) (field, bool) {
	field, found := byEnding(fieldEndings, text.NameWords(key))
	isCount := value.Type() == pcommon.ValueTypeInt || value.Type() == pcommon.ValueTypeDouble
	switch field {
	case fieldInputTokens, fieldOutputTokens, fieldMaxTokens:
		return field, found
	case fieldStatus, fieldErrorMessage:
		if value.Type() == pcommon.ValueTypeBool {
			return fieldStatus, value.Bool() && strings.HasSuffix(key, "rror")
		}
	case fieldInput, fieldOutput: // Counts can arrive as strings.
		isCount = isCount || strings.Contains(key, "token") || strings.Contains(key, "usage") || strings.Contains(key, "cost")
	}
	return field, found && !isCount && value.Type() != pcommon.ValueTypeBool
}

// keysOf yields a span's attributes, and those of its events with the event's name in front.
func keysOf(span ptrace.Span) iter.Seq2[string, pcommon.Value] {
	return func(yield func(string, pcommon.Value) bool) {
		for key, value := range span.Attributes().All() {
			if !yield(key, value) {
				return
			}
		}
		for _, event := range span.Events().All() {
			if isAIKey(event.Name()) { // These are read for what they are.
				continue
			}
			for key, value := range event.Attributes().All() {
				if key == "content" || key == "value" || key == "data" {
					key = ""
				}
				if !yield(event.Name()+"."+key, value) {
					return
				}
			}
		}
	}
}

// guess fills the fields that no dialect supplied from keys that no dialect knows.
func (f *fields) guess(span ptrace.Span) {
	for key, value := range keysOf(span) {
		if _, known := f.reader.keys[key]; known || isOrdinary(key) || f.reader.isListed(key) {
			continue
		}
		if field, ok := guessField(key, value); ok {
			rank := rankGuessed
			if payload.LooksLikeMessages(value.Str()) {
				rank--
			}
			f.offer(meaning{field: field, rank: rank}, value)
		}
	}
}
