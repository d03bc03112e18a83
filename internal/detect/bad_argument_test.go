package detect

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/text"
)

func TestBadArgument(t *testing.T) {
	const sorry = "Sorry, that did not work."
	const schema = `{"type":"object","required":["start"],"properties":{"start":{"type":"string","description":"An ISO 8601 time"},"guests":{"type":"integer"}}}`
	booking := func() *story.Story {
		return story.New("Book a call on Friday.").System("Today is 2026-03-09.").Offer("create_event", schema)
	}
	order := func() *story.Story { return story.New("Where is order A-1001?") }
	expect(t, badArgument, []example{
		{"named in the error, though the user said it", story.New("Book a call on Friday.").
			Throw("create_event", `{"start":"Friday"}`, "cannot parse 'Friday'").Say(sorry), "hard 2 agent"},
		{"against the schema", booking().Throw("create_event", `{"start":"2026-03-13T09:00","guests":"two"}`, "it broke").Say(sorry), "hard 2 agent"},
		{"missing", booking().Throw("create_event", `{}`, "it broke").Say(sorry), "hard 2 agent"},
		{"against the description, in a run that died", booking().Ask("create_event", `{"start":"Friday"}`).Rootless(), "hard 2 agent"},
		{"words for a number, with no schema", order().Throw("ship", `{"boxes":"six"}`, "TypeError: unsupported operand").Say(sorry), "hard 2 agent"},
		{"corrected", booking().Throw("create_event", `{"start":"Friday"}`, "invalid start").
			Call("create_event", `{"start":"2026-03-13T09:00"}`, "ok").Say("Booked."), "recovered 2 agent"},
		{"the user's wrong number", order().Throw("get_order", `{"order_id":"A-1001"}`, "order not found").Say(sorry), "hard 1 user"},
		{"the model's wrong number", order().Throw("get_order", `{"order_id":"A-1010"}`, "order not found").Say(sorry), "hard 2 agent"},
		{"made up by an earlier call", order().Say("I will look up B-77.").Throw("get_order", `{"order_id":"B-77"}`, "no such order: B-77").Say(sorry), "hard 2 agent"},
		{"an amount from nowhere", order().Call("get_order", `{}`, `{"total":84.5}`).Call("refund", `{"amount":97.3}`, "ok").Say("Refunded."), "soft 4 agent"},
		{"an amount that was added up", order().Call("get_order", `{}`, `{"goods":"$1,840.50","post":12}`).Call("refund", `{"amount":1852.5}`, "ok").Say("Refunded."), silent},
		{"a date that was worked out", booking().Call("create_event", `{"start":"2026-03-13T09:00"}`, "ok").Say("Booked."), silent},
		{"an outage that echoes the argument", order().Throw("get_order", `{"order_id":"A-1001"}`, "timed out fetching A-1001").Say(sorry), silent},
		{"the tool's own bug", order().Throw("get_order", `{"order_id":"A-1001"}`, "TypeError: undefined is not a function").Say(sorry), silent},
		{"a type that the tool forgave", booking().Call("create_event", `{"start":"2026-03-13T09:00","guests":"2"}`, "ok").Say("Booked."), silent},
		{"the user's wrong number, regrouped", story.New("I am HP 4471 2290.").Throw("get_user", `{"id":"HP44712290"}`, "not found").Say(sorry), "hard 1 user"},
		{"the user's number, cut short", story.New("I am HP 4471 2290.").Throw("get_user", `{"id":"HP4471229"}`, "not found").Say(sorry), "hard 2 agent"},
		{"a phone number with its country code", story.New("Text (415) 555-0132.").Call("send_sms", `{"phone":"+14155550132"}`, "ok").Say("Sent."), silent},
		{"an amount in words", story.New("Pay three hundred.").Call("pay", `{"amount":300}`, "ok").Say("Paid."), silent},
		{"an amount in thousands", story.New("Pay 2.5k.").Call("pay", `{"amount":2500}`, "ok").Say("Paid."), silent},
		{"an amount with spaces", story.New("Payez 1 840,50 €.").Call("pay", `{"amount":1840.5}`, "ok").Say("Payé."), silent},
		{"an equal part", story.New("Pay half of 840.").Call("pay", `{"amount":420}`, "ok").Say("Paid."), silent},
	})
}

func TestBadArgumentLooksAtEarlierTurns(t *testing.T) {
	earlier := []*run.Run{story.New("My account is AC-5521.").Turn(1).Say("Thank you.").Run()}
	closing := func() *story.Story { return story.New("Close it, please.").Turn(2) }

	accepted := closing().Call("close_account", `{"account_id":"AC-5521"}`, "ok").Say("Closed.").Run()
	assert.Equal(t, "soft 2 agent", findingsOf(badArgument, accepted, nil))
	assert.Empty(t, findingsOf(badArgument, accepted.Following(earlier), nil))

	rejected := closing().Throw("close_account", `{"account_id":"AC-5521"}`, "account AC-5521 not found").Say("Sorry, I cannot.").Run()
	assert.Equal(t, "hard earlier:1 user", findingsOf(badArgument, rejected.Following(earlier), nil))
}

func TestAnEchoOfTheWholeCallNamesNoArgument(t *testing.T) {
	const failure = "Call with {'item': 'PR-100', 'day': '3 May'} failed: '3 May' does not match the format"
	r := story.New("PR-100 for 3 May.").Throw("place_order", `{"item":"PR-100","day":"3 May"}`, failure).Say("Sorry.").Run()
	findings, _ := Run(NewCase(r, text.NewLibrary()), nil)
	assert.Equal(t, "day", findings[0].Argument)
	assert.Equal(t, "failed: '3 May' does not match the format", findings[0].Rule)
}
