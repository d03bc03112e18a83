package payload

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
)

// These look at a provider's response without parsing it, since indexed keys often spare us that.
// They search by bytes that are rare in prose.

// ResponseID reads the id with which a response begins.
func ResponseID(reply string) string {
	if !strings.HasPrefix(reply, `{"id"`) {
		return ""
	}
	return gjson.Get(reply, "id").Str
}

// LoopHistory reads the whole input of the last call, where an SDK ran the tools itself and put it in its response.
func (s *Store) LoopHistory(reply string) *run.History {
	if !strings.Contains(reply, "_calling_history") {
		return nil
	}
	return s.list(gjson.Get(reply, "automatic_function_calling_history").Raw)
}

var providerToolMarks = []string{
	"server_tool_call", "server_tool_use", "mcp_tool_use", "mcp_call", "search_call", "interpreter_call", "grounding_chunks",
}

// UsedProviderTools reports whether a reply shows that the provider ran a tool of its own, such as a web search.
func UsedProviderTools(reply string) bool {
	for end := 0; ; {
		at := strings.IndexByte(reply[end:], '_')
		if at < 0 {
			return strings.Contains(reply, `Chunks"`) && strings.Contains(reply, `"groundingChunks"`)
		}
		word, rest := cutWord(reply[end+at:])
		end += at + len(word)
		// SDKs write such a key with null when no tool ran.
		if after, quoted := strings.CutPrefix(rest, `"`); quoted && !strings.HasPrefix(strings.TrimLeft(after, ": "), "null") &&
			slices.ContainsFunc(providerToolMarks, func(mark string) bool { return strings.HasSuffix(reply[:end], mark) }) {
			return true
		}
	}
}
