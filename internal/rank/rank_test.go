package rank

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

func examine(r *run.Run) (*detect.Case, []detect.Finding) {
	c := detect.NewCase(r, text.NewLibrary())
	findings, _ := detect.Run(c, nil)
	return c, findings
}

func ranked(s *story.Story) []Suspect {
	c, findings := examine(s.Run())
	return Failed(c, findings, Shipped())
}

// In these runs step 1 is the question, and each call adds a model step and then a tool step.
func asked() *story.Story { return story.New("Which lighthouse on the coast is the oldest?") }

const lights = "The lights at Hook Head and Cape Wrath are both old. Hook was built in 1172."

func searched() *story.Story { return asked().Call("search", `{"q":"oldest lighthouse"}`, lights) }

func paid() *story.Story { return asked().Call("pay_tour", `{"id":"TR-2291"}`, "ok") }

func TestFeatures(t *testing.T) {
	for _, test := range []struct {
		name    string
		story   *story.Story
		feature feature
		want    string
	}{
		{"changes fade", asked().Call("book_tour", `{}`, "ok").Call("get_map", `{}`, "x").Call("cancel_tour", `{}`, "ok"), earlyChange, "2:1 6:0.5"},
		{"a retried change does not stand", asked().Throw("book_tour", `{}`, "full").Call("book_tour", `{}`, "ok"), standingChange, "4:1"},
		{"a refused one does", asked().Throw("book_tour", `{}`, "full").Say("Sorry."), standingChange, "2:1"},
		{"a change that was turned down", asked().Throw("book_tour", `{}`, "full").Call("book_bus", `{}`, "ok"), troubledChange, "2:1"},
		{"an outage is not the change's doing", asked().Throw("book_tour", `{}`, "503").Say("Sorry."), troubledChange, ""},
		{"a change in the way of the next", paid().Throw("move_tour", `{"id":"TR-2291"}`, "paid tours are final"), troubledChange, "2:1 4:1"},
		{"a change made again", paid().Call("pay_tour", `{"id":"TR-2291"}`, "ok"), troubledChange, "2:1"},
		{"another record is another matter", paid().Call("pay_tour", `{"id":"TR-7740"}`, "ok"), troubledChange, ""},
		{"the last reading", searched().Say("Hook Head.").Say("I agree."), lastReading, "4:1"},
		{"none of a failed look-up", searched().Throw("get_page", `{}`, "403").Say("Hook Head."), lastReading, ""},
		{"a stall", searched().Call("next_page", `{}`, lights).Say("The same page.").Say("Hook Head."), afterStall, "7:1"},
		{"a label on a screen is not made up", asked().Call("type", `{"text":"lights","field":"0 of 2000"}`, "ok"), newValue, ""},
		{"what is typed into it is", asked().Call("type", `{"text":"lights of 1650","field":"0 of 2000"}`, "ok"), newValue, "2:1"},
		{"an error, then nothing found", asked().Throw("search", `{}`, "bad query").Call("search", `{"q":"x"}`, "[]"), failure, "2:1 4:0.5"},
		{"a result that the provider refuses", searched().Span("chat", "m").Fails("400 content filtered"), fatalResult, "2:1"},
		{"an outage is not the result's doing", searched().Span("chat", "m").Fails("503"), fatalResult, ""},
		{"a result that is used", searched().Say("It dates from 1172."), unusedResult, ""},
		{"one that is not", searched().Say("It is very old."), unusedResult, "2:1"},
		{"made-up data", searched().Say("I will go on with placeholder dates.").Say("Done."), pretence, "4:1"},
		{"a value counts where it is first written", searched().Say("Built in 1172, it is 47.5 m tall.").Say("So, 47.5 m."), newValue, "4:1"},
		{"an opening plan is first to say everything", asked().Say("Plan: list 100 lights.").Say("None is old."), newValue, ""},
		{"names from a result", searched().Say("I pick Hook Head, not Paris.").Say("It is Hook Head."), firstNames, "4:0.5"},
		{"the answer repeats a step", searched().Say("Hook Head, surely.").Say("Hook Head, surely."), answerOrigin, "4:1"},
		{"a conclusion from look-ups", searched().Say("Yes."), conclusion, "4:1"},
		{"none after a change", searched().Call("book_tour", `{}`, "ok").Say("Yes."), conclusion, ""},
		{"a claim counts where it began", searched().Say("It was built in 1650.").Say("It was built in 1650!"), unsupportedClaim, "4:1"},
		{"a forced guess does not", searched().Throw("get_page", `{}`, "403").Say("It was built in 1650."), unsupportedClaim, ""},
	} {
		var got []string
		for _, k := range Candidates(examine(test.story.Run())) {
			if value := k.Features[test.feature]; value != 0 {
				got = append(got, fmt.Sprint(k.Step.Number, ":", value))
			}
		}
		assert.Equal(t, test.want, strings.Join(got, " "), test.name)
	}
}

func TestTheFirstSuspectAndItsWords(t *testing.T) {
	for name, test := range map[string]struct {
		story    *story.Story
		step     int
		category string
		evidence string
	}{
		"sound searches leave the answer": {
			searched().Call("search", `{"q":"Cape Wrath built"}`, "A tower of granite.").Say("Cape Wrath."), 6, Unexplained, "step 6 alone drew a conclusion",
		},
		"a search that found nothing": {
			asked().Call("search", `{"q":"oldst lite"}`, "[]").Say("I could not find it."), 2, Unexplained, "step 3 failed, or came back empty",
		},
		"an error that was put right is not the explanation": {
			asked().Throw("run", `{"code":"print(dummy)"}`, "exit code 1").Call("run", `{"code":"print(1)"}`, "1").Say("One."), 2, Unexplained, "step 3 failed",
		},
		"a change": {
			searched().Call("cancel_tour", `{}`, "ok").Say("That is done."), 4, "point_of_no_return", "the first call that changed something",
		},
		"made-up data": {
			searched().Say("Let's assume the towers date from 1650 and 1710.").Say("I agree.").Say("So the first is older."), 4, Unexplained, `"Let's assume the towers`,
		},
	} {
		first := ranked(test.story)[0]
		assert.Equal(t, test.step, first.Step.Number, name)
		assert.Equal(t, test.category, first.Detector, name)
		assert.Contains(t, strings.Join(first.Evidence, "\n"), test.evidence, name)
		assert.NotEqual(t, verdict.High, first.Confidence, name)
	}
}

func TestHardEvidenceOutranksAnyScore(t *testing.T) {
	suspects := ranked(asked().Call("book_tour", `{}`, "ok").Throw("get_ticket", `{}`, "503 Service Unavailable").Say("Sorry, I could not."))
	assert.Equal(t, 5, suspects[0].Step.Number)
	assert.Equal(t, verdict.High, suspects[0].Confidence)
	assert.Equal(t, 2, suspects[1].Step.Number)
}

func TestMediumNeedsAClearLead(t *testing.T) {
	booked := func() *story.Story { return searched().Call("book_tour", `{}`, "ok") }
	assert.Equal(t, verdict.Medium, ranked(booked().Say("Done."))[0].Confidence)
	assert.Equal(t, verdict.Low, ranked(booked().Call("book_bus", `{}`, "ok").Call("book_inn", `{}`, "ok").Say("Done."))[0].Confidence)
}

func TestWalkingBackToASuspiciousSource(t *testing.T) {
	failing := func(message string) []Suspect {
		c, findings := examine(asked().Call("search", `{}`, "see tower TW-2291").Call("search", `{"q":"tides"}`, "high").
			Throw("get_tower", `{"tower_id":"TW-2291"}`, message).Say("Sorry, I could not.").Run())
		for _, step := range []int{5, 3} { // Only step 3 is linked to the failure.
			findings = append(findings, detect.Finding{Detector: "retrieval", Step: c.Run.Steps[step-1], Weight: detect.Soft})
		}
		return Failed(c, findings, Shipped())
	}
	open := failing("tower TW-2291 not found")
	assert.Equal(t, []int{3, 6}, []int{open[0].Step.Number, open[1].Step.Number})
	assert.Equal(t, verdict.Medium, open[0].Confidence)
	assert.Equal(t, 7, open[0].Symptom.Number)

	outage := failing("503 Service Unavailable")
	assert.Equal(t, []int{7, 3}, []int{outage[0].Step.Number, outage[1].Step.Number})
}

func TestQuotedSignsAreMasked(t *testing.T) {
	key := "sk-" + strings.Repeat("a1B2", 8)
	suspects := ranked(searched().Say("I will use the dummy key " + key + " now.").Say("Done."))
	evidence := strings.Join(suspects[0].Evidence, "\n")
	require.Contains(t, evidence, "dummy key")
	assert.NotContains(t, evidence, "a1B2")
}

// The time for each byte should be the same at both sizes.
func BenchmarkFailed(b *testing.B) {
	for _, steps := range []int{10, 300} {
		s, size := asked(), 0
		for i := range steps {
			page := strings.Repeat(fmt.Sprintf("The light at Cape Number%d stands %d.5 m above the water, and was kept by Ada. ", i, i), 20)
			s.Call("search", fmt.Sprintf(`{"q":"light %d"}`, i), page).Say(page[:200])
			size += len(page) + 200
		}
		c, findings := examine(s.Run())
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				Failed(c, findings, Shipped())
			}
		})
	}
}
