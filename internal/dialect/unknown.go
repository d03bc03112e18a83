package dialect

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/payload"
)

// glance is a cheap first look at a span of no known kind. Nearly all ordinary spans end here.
type glance struct {
	telling, object bool
}

func (g *glance) add(key string, value pcommon.Value) {
	content := value.Str()
	switch {
	case isAIKey(key), strings.HasSuffix(key, "prompt"), key == "agent_name":
		g.telling = true
	case value.Type() == pcommon.ValueTypeSlice:
		g.telling = g.telling || strings.HasSuffix(key, "messages")
	case isObject(value) || strings.HasPrefix(content, "["):
		if !isOrdinary(key) {
			g.object, g.telling = true, g.telling || payload.LooksLikeMessages(content)
		}
	}
}

func (g *glance) isWorthALook(span ptrace.Span) bool {
	for _, event := range span.Events().All() {
		if event.Name() == "exception" {
			continue
		}
		g.telling = g.telling || isAIKey(event.Name())
		for key, value := range event.Attributes().All() {
			g.add(key, value)
		}
	}
	if g.telling || !g.object {
		return g.telling
	}
	for key, value := range span.Attributes().All() {
		if mentionsStep(key) || (len(value.Str()) <= len("tool_execution") && mentionsStep(value.Str())) {
			return true
		}
	}
	return mentionsStep(span.Name())
}

// mentionsStep leaves off first letters, which come in either case.
func mentionsStep(s string) bool {
	return strings.Contains(s, "ool") || strings.Contains(s, "OOL") || strings.Contains(s, "etriev") || strings.Contains(s, "ETRIEV")
}

func isAIKey(key string) bool {
	return strings.HasPrefix(key, "gen_ai.") || strings.HasPrefix(key, "llm.") || strings.HasPrefix(key, "llm_")
}

func isObject(value pcommon.Value) bool {
	return value.Type() == pcommon.ValueTypeMap || strings.HasPrefix(value.Str(), "{")
}

func namespace(key string) string { return key[:max(0, strings.IndexByte(key, '.'))] }

// isTransport reports whether a key shows that its span carries, stores or builds something, whatever that looks like.
func isTransport(key string) bool {
	switch namespace(key) {
	case "http", "db", "rpc", "messaging", "graphql", "cache", "ci", "cicd":
		return true
	}
	return false
}

// isOrdinary reports whether a key belongs to conventions that have nothing to do with agents.
func isOrdinary(key string) bool {
	switch namespace(key) {
	case "url", "code", "process", "build", "vcs", "faas", "k8s", "container", "device", "host", "exception", "scope", "otel", "mcp", "jsonrpc":
		return true
	}
	return isTransport(key)
}

// looks is what the keys and payloads of such a span say on a closer look.
type looks struct {
	has [fieldCount]bool
	// named is the role that a key, a value or the span's name claims.
	named                                                     role
	ai, transport, messages, arguments, ownTool, agent, lists bool
}

// guessRole needs content as well as a name: build tools and monitoring agents have names too. It is unsure
// of a model call that could as well be the span around some.
func (r *Reader) guessRole(span ptrace.Span) (guess role, sure bool) {
	var l looks
	for key, value := range keysOf(span) {
		l.add(r, key, value)
	}
	for _, event := range span.Events().All() {
		_, isMessage := messageEvents[event.Name()]
		l.messages = l.messages || isMessage || event.Name() == eventChoice || holdsAttributes(event.Name())
	}
	if l.named == roleNone {
		l.named = roleInName(span.Name())
	}
	content, failed := l.has[fieldInput] && l.has[fieldOutput], span.Status().Code() == ptrace.StatusCodeError
	switch {
	case l.transport && (!l.ai || !l.messages || !l.has[fieldModel] || span.Kind() == ptrace.SpanKindServer):
	case l.ownTool && !l.has[fieldModel], l.arguments && (l.named == roleTool || (l.has[fieldToolName] && !l.messages)):
		return roleTool, true
	case l.named == roleRetrieval && l.lists && l.has[fieldInput] && !l.messages:
		return roleRetrieval, true
	case (l.agent && !l.has[fieldModel] && (content || l.messages || l.has[fieldOutput])) || (l.named == roleAgent && (l.messages || l.agent)):
		return roleAgent, true
	case l.named == roleModel && (l.messages || (l.ai && l.has[fieldInput] && (content || failed))),
		l.has[fieldModel] && (l.messages || (l.ai && (content || l.has[fieldOutputTokens] || l.has[fieldFinish] || failed))):
		return roleModel, l.named == roleModel && l.has[fieldModel]
	case l.messages && l.has[fieldOutput] && span.Kind() != ptrace.SpanKindServer && !span.ParentSpanID().IsEmpty():
		return roleModel, false
	case l.messages && content:
		return roleContainer, true
	}
	return roleNone, true
}

func (l *looks) add(r *Reader, key string, value pcommon.Value) {
	if l.transport = l.transport || isTransport(key); isOrdinary(key) {
		return
	}
	l.ai = l.ai || isAIKey(key) || strings.HasSuffix(key, "prompt")
	l.ownTool = l.ownTool || key == "gen_ai.tool.name"
	l.agent = l.agent || key == "agent_name" || key == "gen_ai.agent.name"
	l.messages = l.messages || key == "gen_ai.prompt.0.role" || key == "llm.input_messages.0.message.role"
	m, known := r.keys[key]
	if !known {
		if m.field, known = guessField(key, value); !known {
			return
		}
	}
	l.has[m.field] = true
	switch m.field {
	case fieldKind:
		l.named = max(l.named, roleInKind(value.Str()))
	case fieldInput, fieldArguments, fieldTranscript:
		l.has[fieldInput], l.arguments = true, l.arguments || isObject(value)
		l.messages = l.messages || payload.LooksLikeMessages(value.AsString())
		if l.named == roleNone { // as in "app.llm.input"
			l.named = roleInKind(key[:max(0, strings.LastIndexAny(key, "._:"))])
		}
	case fieldOutput, fieldDocuments:
		l.lists = l.lists || m.field == fieldDocuments || strings.HasPrefix(value.Str(), "[")
	}
}
