package payload

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUsedProviderTools(t *testing.T) {
	for reply, want := range map[string]bool{
		`{"output":[{"id":"ws_1","type":"web_search_call"}]}`:     true,
		`{"groundingMetadata":{"groundingChunks":[{"web":{}}]}}`:  true,
		`{"usage":{"server_tool_use":{"web_search_requests":1}}}`: true,
		`{"usage":{"server_tool_use": null},"stop_reason":"x"}`:   false,
		`{"content":"Try web_search_call or \"mcp_call\" here"}`:  false,
		"_": false,
	} {
		assert.Equal(t, want, UsedProviderTools(reply), reply)
	}
}
