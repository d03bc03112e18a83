package diagnose

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/verdict"
)

func gist(s *story.Story) string {
	v := of(s)
	return strings.TrimSpace(string(v.Outcome) + " " + v.Category)
}

func TestABlankAnswer(t *testing.T) {
	looked := func() *story.Story { return story.New("Where is it?").Call("get_parcel", `{}`, "in Lyon") }
	assert.Equal(t, "failed run_status", gist(looked().Say("")))
	assert.Equal(t, "failed run_status", gist(story.New("Where is it?").Say(" \n")))
	assert.Equal(t, "ok", gist(looked().Span("chat", "m")), "not recorded")
	assert.Equal(t, "ok", gist(looked().Say("").With("gen_ai.usage.output_tokens", 60)), "written, and lost by the recording")
	assert.Equal(t, "ok", gist(looked().Call("send_reply", `{}`, "ok").Say("")), "the deed was the answer")
	assert.Equal(t, "ok", gist(looked().Say("").With("gen_ai.output.messages",
		`[{"role":"assistant","parts":[{"type":"text","content":""},{"type":"blob","content":"AA=="}]}]`)), "a picture")
}

func TestALookUpThatKnowsNoSuchID(t *testing.T) {
	ask := func(tool, arguments, result string) string {
		return gist(story.New("I am customer C-4471.").Call(tool, arguments, result).Say("Sorry, I could not find that."))
	}
	assert.Equal(t, "failed bad_argument", ask("get_customer", `{"customer_id":"C-4471"}`, "No customer exists with that number"))
	assert.Equal(t, "failed bad_argument", ask("find_account", `{"id":"C-4471"}`, "We have no account on file."))
	assert.Equal(t, "ok", ask("get_refund", `{"customer_id":"C-4471"}`, "No refund exists for that customer."))
	assert.Equal(t, "ok", ask("list_orders", `{"id":"C-4471"}`, "No orders found."))
	assert.Equal(t, "ok", ask("search_customers", `{"query":"C-4471"}`, "No customer matches."))
}

func TestAWriteWhoseOwnFlagIsFalse(t *testing.T) {
	wrote := func(tool, result string) *story.Story {
		return story.New("See to the notice.").Call(tool, `{}`, result).Say("I have sent it.")
	}
	v := of(wrote("send_notice", `{"sent": false}`))
	assert.Equal(t, verdict.OutcomeFailed, v.Outcome)
	assert.Equal(t, []string{"tool_error", "hallucination"}, []string{v.Suspects[0].Category, v.Suspects[1].Category})
	assert.Equal(t, verdict.Contradicted, v.Claims[0].Label)
	assert.Contains(t, gist(wrote("cancelNotice", `{'cancelled': False, 'retryable': True}`)), "failed")
	assert.NotContains(t, gist(wrote("send_notice", `{"sent":false,"queued":true}`)), "failed")
	assert.NotContains(t, gist(wrote("create_notice", `{"id":4,"paid":false}`)), "failed")
	assert.NotContains(t, gist(wrote("create_notice", `{"created":false,"reason":"already there"}`)), "failed")
}

func TestWhatARepeatedFailureIsCalled(t *testing.T) {
	tries := func(failure string) *story.Story {
		s := story.New("Close my case.")
		for range 4 {
			s.Throw("close_case", `{"state":"shut"}`, failure)
		}
		return s
	}
	assert.Equal(t, "recovered retry_storm", gist(tries("429").Call("close_case", `{"state":"shut"}`, "ok").Say("Done.")))
	assert.Equal(t, "failed tool_error", gist(tries("429").Say("Sorry, I could not.")))
	const limit = "Max turns (4) exceeded"
	assert.Equal(t, "failed loop", gist(tries("not allowed while a review is open").Crashes(limit)))
	assert.Equal(t, "failed bad_argument", gist(tries("state must be open or closed").Crashes(limit)))
	assert.Equal(t, "failed tool_error", gist(tries("403 Forbidden").Crashes(limit)))
}

func TestAQuotationThatHoldsQuotes(t *testing.T) {
	v := of(story.New("Book Friday.").Throw("book", `{"start":"Friday"}`, `start must be a time, not "Friday"`).Say("Sorry."))
	assert.Contains(t, v.Suspects[0].Evidence, `step 3 failed: “start must be a time, not "Friday"”`)
}
