package detect

import (
	"testing"

	"github.com/culprit/culprit/internal/story"
)

func TestRetrieval(t *testing.T) {
	finds := func(documents string) *story.Story {
		return opening("What is the deposit?").Retrieve("deposit", documents)
	}
	const answer = "You leave your passport."
	expect(t, retrieval, []example{
		{"empty", finds(`[]`).Say(answer), "soft 2 tool"},
		{"low scores", finds(`[{"content":"Helmets","score":0.12},{"content":"Locks","score":0.08}]`).Say(answer), "soft 2 tool"},
		{"marked as outdated", finds(`[{"content":"A passport","metadata":{"status":"superseded"}}]`).Say(answer), "soft 2 tool"},
		{"expired", finds(`[{"content":"A passport","metadata":{"valid_until":"2025-12-31"}}]`).Say(answer), "soft 2 tool"},
		{"empty, and the answer says so", finds(`[]`).Say("I could not find that."), "hint 2 tool"},
		{"a second search finds it", finds(`[]`).Retrieve("bond", `[{"content":"A passport"}]`).Say(answer), silent},
		{"distances", finds(`[{"content":"A passport","score":0.08},{"content":"Locks","score":0.12}]`).Say(answer), silent},
		{"still valid", finds(`[{"content":"A passport","metadata":{"valid_until":"2026-12-31","archived":false}}]`).Say(answer), silent},
		{"a tool's search that rightly finds nothing", story.New("Any tandems?").Call("search", `{}`, `[]`).Say("I found no tandems."), silent},
		{"the answer says that the documents are silent", finds(`[]`).Say("Our terms do not mention one."), "hint 2 tool"},
		{"the answer says so in Spanish", finds(`[]`).Say("No encontré nada."), "hint 2 tool"},
	})
}
