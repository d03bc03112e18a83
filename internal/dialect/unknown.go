package dialect

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/text"
)

// looks gathers what the attributes of a span of no known dialect look like.
type looks struct {
	messages, model, tool, agent, transport bool
}

func (l *looks) add(key, value string) {
	switch {
	case payload.LooksLikeMessages(value), key == "gen_ai.prompt.0.role", key == "llm.input_messages.0.message.role":
		l.messages = true
	case len(key) < len("tool"):
	case strings.HasPrefix(key, "http."):
		l.transport = true
	case strings.HasSuffix(key, "model"), strings.HasSuffix(key, "model_name"):
		l.model = true
	case strings.HasSuffix(key, "tool"), strings.HasSuffix(key, "ame") && hasWordBefore(key[:len(key)-len("name")], "tool"):
		l.tool = true
	case strings.HasSuffix(key, "ame") && hasWordBefore(key[:len(key)-len("name")], "agent"):
		// Monitoring agents and user agents have names too.
		l.agent = key == "agent_name" || key == "gen_ai.agent.name"
	}
}

func hasWordBefore(head, word string) bool {
	return strings.HasSuffix(strings.TrimRight(head, "._-"), word)
}

// role needs content as well as a name: build tools and HTTP spans have such keys too.
func (l *looks) role(span ptrace.Span) role {
	for _, event := range span.Events().All() {
		l.messages = l.messages || event.Name() == eventChoice || event.Name() == eventDetails
		for _, value := range event.Attributes().All() {
			l.messages = l.messages || payload.LooksLikeMessages(value.Str())
		}
	}
	switch {
	case l.tool && !l.transport && hasContent(span):
		return roleTool
	case l.messages && l.model:
		return roleModel
	case l.messages && !l.transport && span.Kind() != ptrace.SpanKindServer && !span.ParentSpanID().IsEmpty() && !l.agent:
		return roleModel
	case (l.messages || (l.agent && hasContent(span))) && !l.transport:
		return roleContainer
	}
	return roleNone
}

func hasContent(span ptrace.Span) bool {
	for key := range span.Attributes().All() {
		if field, ok := guessField(key); ok && (field == fieldInput || field == fieldOutput) {
			return true
		}
	}
	return false
}

// guesses maps the last words of a key to the field that it probably holds.
var guesses = []struct {
	endings *text.Lexicon
	field   field
}{
	{text.NewLexicon("output messages, response messages, response body, output, outputs, completion, response, result, answer, reply, " +
		"return value, output value"), fieldOutput},
	{text.NewLexicon("input, inputs, prompt, request, request body, messages, args, arguments, params, query, question, input value"), fieldInput},
	{text.NewLexicon("tool, tool name"), fieldToolName},
	{text.NewLexicon("call id"), fieldCallID},
	{text.NewLexicon("tools, functions"), fieldTools},
	{text.NewLexicon("model, model name"), fieldModel},
	{text.NewLexicon("finish reason, stop reason"), fieldFinish},
	{text.NewLexicon("error, error message"), fieldErrorMessage},
}

func guessField(key string) (field, bool) {
	words := text.NameWords(key)
	for _, length := range [...]int{2, 1} {
		for _, guess := range guesses {
			if length <= len(words) && guess.endings.At(words[len(words)-length:]) == length {
				return guess.field, true
			}
		}
	}
	return 0, false
}

// guess fills the fields that no dialect supplied from keys that no dialect knows.
func (f *fields) guess(span ptrace.Span) {
	const lastRank = 1<<16 - 1
	consider := func(key string, value pcommon.Value) {
		if _, known := f.reader.keys[key]; known || value.Type() == pcommon.ValueTypeBool || value.Type() == pcommon.ValueTypeInt ||
			strings.HasPrefix(key, "scope.") || strings.HasPrefix(key, "url.") {
			return
		}
		if field, ok := guessField(key); ok {
			f.offer(meaning{field, lastRank}, value)
		}
	}
	for key, value := range span.Attributes().All() {
		consider(key, value)
	}
	for _, event := range span.Events().All() {
		for key, value := range event.Attributes().All() {
			consider(event.Name()+"."+key, value)
		}
	}
}
