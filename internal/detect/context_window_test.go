package detect

import (
	"testing"

	"github.com/culprit/culprit/internal/story"
)

func TestContextWindow(t *testing.T) {
	const finish = "gen_ai.response.finish_reasons"
	asked := func() *story.Story { return opening("Tell me all.") }
	expect(t, contextWindow, []example{
		{"input refused", asked().Span("chat", "m").Fails("prompt is too long: 210000 tokens"), "hard 2 agent"},
		{"input refused, then trimmed", asked().Span("chat", "m").Fails("context_length_exceeded").Say("Here it is."), "recovered 2 agent"},
		{"answer cut off", asked().Say("It all beg").With(finish, "MAX_TOKENS"), "hard 2 agent"},
		{"cut off, then continued", asked().Say("It all beg").With(finish, "length").Say("an in May."), "recovered 2 agent"},
		{"the limit used up, with no reason given", asked().Say("It all beg").With(finish, "").
			With("gen_ai.request.max_tokens", 50).With("gen_ai.usage.output_tokens", 50), "hard 2 agent"},
		{"stops mid-sentence, with no reason given", asked().Say("It began in the spring. After that the sh").With(finish, ""), "soft 2 agent"},
		{"near the limit", asked().Say("Here.").With("gen_ai.request.model", "gpt-4o").With("gen_ai.usage.input_tokens", 125_000), "hint 2 agent"},
		{"a one-word classifier", asked().Say("yes").With(finish, "length").With("gen_ai.request.max_tokens", 1), silent},
		{"ends in a list", asked().Say("There are two. They are:\n- cargo bikes\n- city bikes").With(finish, ""), silent},
	})
}
