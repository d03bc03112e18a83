package detect

import (
	"testing"

	"github.com/culprit/culprit/internal/story"
)

func TestPointOfNoReturn(t *testing.T) {
	asked := func() *story.Story { return story.New("Change my trip.").Call("getBooking", `{}`, "found") }
	expect(t, pointOfNoReturn, []example{
		{"the first change", asked().Call("cancelBooking", `{}`, "ok").Call("book_trip", `{}`, "ok").Say("Done."), "hint 4 agent"},
		{"a change that failed is none", asked().Throw("cancelBooking", `{}`, "no").Call("book_trip", `{}`, "ok").Say("Done."), "hint 6 agent"},
		{"look-ups with verbs in their names", asked().Call("get_cancel_policy", `{}`, "x").Call("refund_status", `{}`, "y").Say("Here."), silent},
	})
}

func TestAnAmountThatTheUserWasNeverTold(t *testing.T) {
	changed := func(offer, result string) *story.Story {
		return story.New("Move my trip.").Say(offer).User("Yes.").Call("change_trip", `{}`, result)
	}
	const hint = "hint 4 agent"
	expect(t, pointOfNoReturn, []example{
		{"another amount than was quoted", changed("It costs $90. Go on?", `{"amount":180}`).Say("Moved."), "soft 4 agent, " + hint},
		{"quoted before", changed("It costs $180. Go on?", `{"amount":180}`).Say("Moved."), hint},
		{"told after", changed("Go on?", `{"amount":180}`).Say("Moved, for $180.00."), hint},
		{"in cents", changed("It costs $1.80. Go on?", `{"amount":180}`).Say("Moved."), hint},
		{"a figure that is no amount", changed("Go on?", `{"seat":180}`).Say("Moved."), hint},
		{"a total that is a count", changed("Go on?", `{"total":2}`).Say("Moved."), hint},
		{"nobody was consulted", story.New("Move my trip.").Call("change_trip", `{}`, `{"amount":180}`).Say("Moved."), "hint 2 agent"},
	})
}
