package detect

import (
	"testing"

	"github.com/culprit/culprit/internal/story"
)

func TestRunStatus(t *testing.T) {
	looked := func() *story.Story { return story.New("Where is it?").Call("get_parcel", `{}`, "in Lyon") }
	expect(t, runStatus, []example{
		{"the provider is down", looked().Span("chat", "m").Fails("529 overloaded").Crashes("529 overloaded"), "hard 4 provider"},
		{"the request is refused", looked().Span("chat", "m").Fails("401 invalid API key").Crashes("401"), "hard 4 agent"},
		{"retried", looked().Span("chat", "m").Fails("429").Say("In Lyon."), "recovered 4 provider"},
		{"filtered", looked().Say("In").With("gen_ai.response.finish_reasons", "content_filter"), "hard 4 provider"},
		{"a step limit", looked().Crashes("Max turns (1) exceeded"), "hard 2 agent"},
		{"a time-out in no recorded step", looked().Crashes("deadline exceeded"), "hard unrecorded none"},
		{"no answer", looked(), "soft 2 agent"},
		{"one error, marked on two spans", story.New("Where?").Throw("get_parcel", `{}`, "503").Crashes("503"), silent},
		{"a pause for approval", looked().Ask("reroute", `{}`).Crashes("GraphInterrupt: approve?"), silent},
		{"a client-side tool", looked().Ask("show_map", `{}`), silent},
		{"ends with its deed", looked().Call("send_update", `{}`, "sent"), silent},
	})
}
