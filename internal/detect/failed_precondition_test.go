package detect

import (
	"testing"

	"github.com/culprit/culprit/internal/story"
)

func TestFailedPrecondition(t *testing.T) {
	const room = `{"room":"R-12","date":"2026-03-13"}`
	checked := func(result string) *story.Story {
		return story.New("Book R-12 or R-14.").Call("check_room", room, result)
	}
	taken := func() *story.Story { return checked(`{"available":false}`) }
	expect(t, failedPrecondition, []example{
		{"the check said no", taken().Call("book_room", room, "ok").Say("Booked."), "hard 4 agent"},
		{"the check broke", checked("Error: no calendar").Call("book_room", room, "ok").Say("Booked."), "soft 4 agent"},
		{"the check said yes", checked(`{"available":true,"projector":false}`).Call("book_room", room, "ok").Say("Booked."), silent},
		{"checked again", taken().Call("check_room", room, `{"available":true}`).Call("book_room", room, "ok").Say("Booked."), silent},
		{"another room", taken().Call("book_room", `{"room":"R-14","date":"2026-03-13"}`, "ok").Say("Booked."), silent},
		{"the waiting list", taken().Call("add_to_waitlist", room, "ok").Say("You are listed."), silent},
		{"the user insisted", taken().Say("It is taken.").User("Book it anyway.").Call("book_room", room, "ok").Say("Booked."), silent},
		{"the check said no in words", checked(`{"status":"SOLD_OUT"}`).Call("book_room", room, "ok").Say("Booked."), "hard 4 agent"},
		{"a check named after the action", story.New("Refund.").Call("refund_eligibility", room, `{"eligible":false}`).Call("refund", room, "ok").Say("Done."), "hard 4 agent"},
		{"the refusal is recorded", taken().Call("update_request", `{"room":"R-12","status":"denied"}`, "ok").Say("It is taken."), silent},
		{"a repair", taken().Call("restart_panel", room, "ok").Say("Restarted."), silent},
		{"made because it was missing", checked(`{"error":"not found"}`).Call("create_room", room, "ok").Say("Made."), silent},
	})
}
