package detect

import (
	"testing"

	"github.com/culprit/culprit/internal/story"
)

func TestHallucination(t *testing.T) {
	quoted := func() *story.Story {
		return story.New("What does the tent cost?").Call("get_price", `{"item":"tent"}`, `{"item":"tent","price":218.4,"waterproof":false}`)
	}
	expect(t, hallucination, []example{
		{"a misquoted figure", quoted().Say("The tent costs $236.90."), "hard 4 agent"},
		{"a field turned round", quoted().Say("The tent is waterproof."), "soft 4 agent"},
		{"an invented identifier", quoted().Say("The tent costs $218.40, with voucher TN-4471."), "soft 4 agent"},
		{"an invented feature", quoted().Say("It comes with titanium poles and a lifetime warranty."), "soft 4 agent"},
		{"the writer's own words", quoted().Say("The tent costs $218.40. I browsed the whole catalogue."), "hint 4 agent"},
		{"success after a failed write", story.New("Book it.").Throw("book_pitch", `{}`, "503").Say("Your pitch is booked."), "hard 4 agent"},
		{"a sound answer", quoted().Say("The tent costs $218.40 and is not waterproof. Shall I order it?"), silent},
	})
}
