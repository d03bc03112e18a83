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
