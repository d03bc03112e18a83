package detect

import (
	"testing"
	"time"

	"github.com/culprit/culprit/internal/story"
)

func TestRetryStorm(t *testing.T) {
	tries := func(pauses ...time.Duration) *story.Story {
		s := story.New("What is the rate?")
		for _, pause := range pauses {
			s.Throw("get_rate", `{}`, "429 Too Many Requests").Wait(pause)
		}
		return s
	}
	expect(t, retryStorm, []example{
		{"at once, to no avail", tries(0, 0, 0, 0).Say("Sorry."), "soft 4 agent"},
		{"at once, until it works", tries(0, 0, 0, 0).Call("get_rate", `{}`, "1.1").Say("1.1"), "recovered 4 agent"},
		{"backing off", tries(time.Second/2, time.Second, 2*time.Second, 4*time.Second).Call("get_rate", `{}`, "1.1").Say("1.1"), silent},
		{"two retries", tries(0, 0, 0).Say("Sorry."), silent},
	})
}
