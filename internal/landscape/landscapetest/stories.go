package landscapetest

import (
	"github.com/culprit/culprit/internal/story"
)

const order = `{"order_id":"W-7731"}`

// Opening is how every run of the task "move" begins. It reveals the password hunter2-Zx81.
func Opening() *story.Story {
	return story.New("Please move my order.").With("test.case.name", "move").
		Call("get_customer", `{}`, `{"name":"Ada","password":"hunter2-Zx81"}`).Call("list_slots", `{}`, `["Friday"]`)
}

// Hasty is a run up to its bad call, which is step 7.
func Hasty() *story.Story { return Opening().Call(Bad, order, "Cancelled for hunter2-Zx81.") }

// Careful is a run up to its good call.
func Careful() *story.Story {
	return Opening().Call("get_order", order, `{"can_move":true}`).Call("update_order", order, "Moved.")
}

// Lessons are finished runs: the careful ones passed, and the hasty ones failed.
func Lessons(each int) (stories []*story.Story) {
	for range each {
		stories = append(stories, Careful().Say("Done.").Judged("pass"), Hasty().Say("Done.").Judged("fail"))
	}
	return stories
}
