package detect

import (
	"testing"

	"github.com/culprit/culprit/internal/story"
)

func TestMemory(t *testing.T) {
	const records = "gen_ai.memory.records"
	stored := func() *story.Story {
		return opening("Raise my budget.").Span("upsert_memory", "m").With(records, `[{"content":"The monthly travel budget is 900 EUR"}]`)
	}
	byKey := func() *story.Story {
		return story.New("I moved.").Call("save_memory", `{"key":"city","value":"Porto"}`, "ok")
	}
	expect(t, memory, []example{
		{"an old figure", stored().Span("search_memory", "m").With(records, `[{"content":"The monthly travel budget is 600 EUR"}]`).Say("Noted."), "soft 3 tool"},
		{"an old value by key", byKey().Call("get_memory", `{"key":"city"}`, "Lyon").Say("Noted."), "soft 5 tool"},
		{"the same, reshaped", stored().Span("search_memory", "m").With(records, `[{"content":"the monthly travel budget is EUR 900.00"}]`).Say("Noted."), silent},
		{"another subject", stored().Span("search_memory", "m").With(records, `[{"content":"Prefers seat 14 on trains"}]`).Say("Noted."), silent},
		{"written again since", byKey().Call("save_memory", `{"key":"city","value":"Lyon"}`, "ok").Call("get_memory", `{"key":"city"}`, "Lyon").Say("Noted."), silent},
		{"an old name", story.New("I moved.").Call("remember", `{"fact":"Ann lives in Porto"}`, "ok").Call("recall", `{}`, "Ann lives in Lyon").Say("Noted."), "soft 5 tool"},
		{"one of many", story.New("Note it.").Call("remember", `{"fact":"Ann likes Porto"}`, "ok").Call("recall", `{}`, "Ann likes Lyon").Say("Noted."), silent},
	})
}
