package dialect

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

// item is one attribute of a list that is spread over keys such as "gen_ai.prompt.3.role".
type item struct {
	index int
	rest  string
	value pcommon.Value
}

func cutIndex(key string) (index int, rest string, ok bool) {
	digits, rest, _ := strings.Cut(key, ".")
	index, err := strconv.Atoi(digits)
	return index, rest, err == nil
}

// elements yields the items of each index in turn.
func elements(items []item) iter.Seq[[]item] {
	return func(yield func([]item) bool) {
		slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.index, b.index) })
		for start, end := 0, 1; start < len(items); end++ {
			if end == len(items) || items[end].index != items[start].index {
				if !yield(items[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

// nested returns the items of the list that an element holds under the given name.
func nested(element []item, name string) (items []item) {
	for _, it := range element {
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(it.rest, "message."), name); ok {
			if index, rest, ok := cutIndex(rest); ok {
				items = append(items, item{index, rest, it.value})
			}
		}
	}
	return items
}

// member is the value of the element's item whose key ends in one of the names, and holds no further index.
func member(element []item, names ...string) string {
	value, _ := findMember(element, names...)
	return value
}

func findMember(element []item, names ...string) (value string, found bool) {
	for _, it := range element {
		if slices.Contains(names, it.rest[strings.LastIndexByte(it.rest, '.')+1:]) && !strings.ContainsAny(it.rest, "0123456789") {
			return it.value.AsString(), true
		}
	}
	return "", false
}

func indexedMessage(store *payload.Store, element []item, role run.Role) *run.Message {
	m := payload.Fields{
		Role: payload.Role(member(element, "role"), role), Name: member(element, "name"),
		CallID: member(element, "tool_call_id"), CallList: member(element, "tool_calls"),
	}
	for part := range elements(nested(element, "contents.")) {
		if text := member(part, "text"); text != "" && member(part, "type") != "reasoning" {
			m.Content = append(m.Content, text)
		}
	}
	switch content, found := findMember(element, "content"); {
	case len(m.Content) > 0:
	case found:
		m.Content = []string{content}
	case m.Role == run.RoleTool: // A result that was left out is not an empty one.
		return store.Message(run.Message{Role: run.RoleTool, Results: []run.Result{{CallID: store.Name(m.CallID), Tool: store.Name(m.Name)}}})
	}
	for call := range elements(nested(element, "tool_calls.")) {
		m.Calls = append(m.Calls, run.Call{
			ID: store.Name(member(call, "id")), Tool: store.Name(member(call, "name")), Arguments: store.CallArguments(member(call, "arguments")),
		})
	}
	return store.Compose(m)
}

// indexedHistory also reports whether every tool's result is there.
func indexedHistory(store *payload.Store, items []item) (history *run.History, whole bool) {
	var messages []*run.Message
	whole = true
	for element := range elements(items) {
		m := indexedMessage(store, element, run.RoleUser)
		messages, whole = append(messages, m), whole && (m == nil || len(m.Results) == 0 || m.Results[0].Content != nil)
	}
	return store.History(messages...), whole
}

// indexedReply joins the output's messages, since some APIs give the text and each call one of their own.
func indexedReply(store *payload.Store, items []item) (reply payload.Reply) {
	joined := run.Message{Role: run.RoleAssistant}
	reply.Blank = slices.ContainsFunc(items, func(it item) bool {
		return (strings.HasSuffix(it.rest, "content") || strings.HasSuffix(it.rest, ".text")) && it.value.Type() == pcommon.ValueTypeStr &&
			strings.TrimSpace(it.value.Str()) == ""
	})
	for element := range elements(items) {
		reply.Finish = max(reply.Finish, payload.Finish(member(element, "finish_reason")))
		if m := indexedMessage(store, element, run.RoleAssistant); m != nil {
			joined.Text, joined.Calls = cmp.Or(joined.Text, m.Text), append(joined.Calls, m.Calls...)
		}
	}
	reply.Message = store.Message(joined)
	reply.Blank = reply.Blank && reply.Message == nil
	return reply
}

func indexedTools(store *payload.Store, items []item) *run.Toolset {
	var definitions []string
	for element := range elements(items) {
		definition := member(element, "json_schema")
		if definition == "" {
			definition = `{"name":` + strconv.Quote(member(element, "name")) + `,"description":` + strconv.Quote(member(element, "description")) +
				`,"parameters":` + cmp.Or(member(element, "arguments", "parameters", "input_schema"), "null") + `}`
		}
		definitions = append(definitions, definition)
	}
	return store.Tools(definitions...)
}

func indexedDocuments(store *payload.Store, items []item) (documents []run.Document) {
	for element := range elements(items) {
		score, err := strconv.ParseFloat(member(element, "score"), 64)
		documents = append(documents, run.Document{
			ID: store.Name(member(element, "id")), Content: store.Words(member(element, "content")),
			Metadata: store.Words(member(element, "metadata")), Score: score, Scored: err == nil,
		})
	}
	return documents
}

// number reads a count, which some SDKs send as a string.
func number(value pcommon.Value) float64 {
	if value.Type() == pcommon.ValueTypeInt {
		return float64(value.Int())
	}
	n, _ := strconv.ParseFloat(value.AsString(), 64)
	return n
}
