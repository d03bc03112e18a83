package detect

import (
	"fmt"
	"testing"
	"time"

	"github.com/culprit/culprit/internal/story"
)

func TestLoop(t *testing.T) {
	asked := func() *story.Story { return story.New("Is my report ready?") }
	same := func(s *story.Story) { s.Call("get_report", `{"id":7}`, `{"pages":412}`) }
	page := 0
	expect(t, loop, []example{
		{"until the run stops", times(3, asked(), same), "hard 4 agent"},
		{"whatever the spelling", asked().Call("get", `{"a":1,"b":2}`, "x").Call("get", `{"b":2, "a":1}`, "x").Call("get", `{"a": 1,"b":2}`, "x"), "hard 4 agent"},
		{"the same failing call", times(3, asked(), func(s *story.Story) { s.Throw("get_report", `{"id":7}`, "it broke") }).Say("Sorry."), "hard 4 agent"},
		{"a cycle", times(3, asked(), func(s *story.Story) { s.Call("open", `{}`, "a").Call("back", `{}`, "b") }), "hard 6 agent, hard 8 agent"},
		{"until the framework refuses", times(3, asked(), same).Call("get_report", `{"id":7}`, "Limit reached; not executed.").Say("Sorry."), "hard 4 agent"},
		{"the last result was not recorded", times(3, asked(), same).Ask("get_report", `{"id":7}`).Span("execute_tool", "get_report"), "hard 4 agent"},
		{"left in the end", times(3, asked(), same).Say("Yes, all 412 pages."), "recovered 4 agent"},
		{"twice", times(2, asked(), same).Say("Yes."), silent},
		{"polling", times(5, asked(), func(s *story.Story) { s.Call("get_job", `{"id":7}`, "busy") }).Call("get_job", `{"id":7}`, "done").Say("Yes."), silent},
		{"polling that reports the wait", times(5, asked(), func(s *story.Story) { s.Call("get_job", `{"id":7}`, "pending") }).Say("Sorry, not yet."), silent},
		{"paging", times(5, asked(), func(s *story.Story) { page++; s.Call("list", fmt.Sprintf(`{"page":%d}`, page), "[]") }).Say("No."), silent},
		{"asked again by the user", times(3, asked(), func(s *story.Story) { same(s); s.Say("Yes.").User("Look again.") }).Say("Yes."), silent},
		{"only the request id changes", times(3, asked(), func(s *story.Story) { page++; s.Call("get", `{}`, fmt.Sprintf(`{"hits":[],"requestId":"r%d"}`, page)) }), "hard 4 agent"},
		{"polling with pauses", times(3, asked(), func(s *story.Story) { s.Call("get_job", `{}`, "binding").Wait(time.Minute) }).Say("Sorry, not yet."), silent},
		{"as often as asked", times(3, story.New("Add three copies."), func(s *story.Story) { s.Call("add_copy", `{}`, "ok") }).Say("Added."), silent},
		{"a look-up, as often as asked", times(3, story.New("Sample it three times."), same).Say("Done."), silent},
		{"more often than asked", times(3, story.New("Add a copy."), func(s *story.Story) { s.Call("add_copy", `{}`, "ok") }).Say("Added."), "soft 4 agent"},
		{"a key, pressed again", times(3, asked(), func(s *story.Story) { s.Call("press_key", `{}`, "ok") }).Say("Yes."), silent},
	})
}
