package detect

import (
	"testing"

	"github.com/culprit/culprit/internal/story"
)

func TestWrongTool(t *testing.T) {
	const sorry = "Sorry, I cannot check."
	asked := func() *story.Story { return story.New("Is it in stock?") }
	offered := func() *story.Story { return asked().Offer("get_stock", `{}`) }
	expect(t, wrongTool, []example{
		{"not offered", offered().Throw("check_stock", `{}`, "it broke").Say(sorry), "hard 2 agent"},
		{"not offered, and the run just ends", offered().Ask("check_stock", `{}`), "hard 2 agent"},
		{"the error says so", asked().Throw("check_stock", `{}`, "Tool check_stock does not exist").Say(sorry), "hard 2 agent"},
		{"the error is only its name", asked().Ask("check_stock", `{}`).Crashes("'check_stock'"), "hard 2 agent"},
		{"corrected", offered().Throw("check_stock", `{}`, "unknown tool").Call("get_stock", `{}`, "3").Say("Yes, 3."), "recovered 2 agent"},
		{"the provider's own tool", offered().Call("web_search", `{}`, "in stock").Say("Yes."), silent},
		{"an offered tool that finds nothing", offered().Throw("get_stock", `{}`, "item not found").Say(sorry), silent},
		{"a client-side tool", offered().Ask("get_stock", `{}`), silent},
	})
}
