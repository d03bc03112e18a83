package web

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/verdict"
)

func diagnosed(s *story.Story) Diagnosed {
	r := s.Run()
	return Diagnosed{r, diagnose.Run(r, diagnose.Options{})}
}

func viewOf(s *story.Story) RunView {
	d := diagnosed(s)
	return NewRunView(d.Run, d.Verdict)
}

func render(t *testing.T, view RunView) string {
	var page strings.Builder
	require.NoError(t, Templates().ExecuteTemplate(&page, "run", view))
	return page.String()
}

func writeReport(t *testing.T, runs ...Diagnosed) string {
	var page strings.Builder
	require.NoError(t, WriteReport(&page, runs))
	return page.String()
}

func endsBadly(s *story.Story) *story.Story {
	return s.Throw("book", `{"date":"Friday"}`, "invalid date 'Friday': expected YYYY-MM-DD").Say("Sorry, I was unable to book it.")
}

func TestThePathLeadsFromCauseToSymptom(t *testing.T) {
	view := viewOf(endsBadly(story.New("Book a bike for the end of the week.")))
	path := view.Path()
	require.Len(t, path, 2)
	assert.Equal(t, []any{2, RoleCause, 3, RoleSymptom}, []any{path[0].Number, path[0].Role, path[1].Number, path[1].Role})
	assert.True(t, path[1].Failed)
	page := render(t, view)
	assert.Contains(t, page, `href="#`+path[1].Anchor+`"`)
	assert.Contains(t, page, `id="`+path[1].Anchor+`"`)
}

func TestTheAnswerIsCutAtItsClaims(t *testing.T) {
	const answer = "Grüß dich 👋! Three days cost 148.50 EUR. Anything else?"
	view := viewOf(story.New("What do three days cost?").Call("get_quote", `{"days":3}`, `{"days":3,"total":184.5,"currency":"EUR"}`).Say(answer))
	var whole strings.Builder
	for _, p := range view.Answer {
		whole.WriteString(p.Text)
	}
	assert.Equal(t, answer, whole.String())
	i := slices.IndexFunc(view.Answer, func(p Passage) bool { return p.Label == verdict.Contradicted })
	require.GreaterOrEqual(t, i, 0)
	assert.Equal(t, "Three days cost 148.50 EUR.", view.Answer[i].Text)
	assert.Contains(t, view.Answer[i].Source, "184.5")
	assert.Equal(t, 3, view.Answer[i].SourceStep)
}

func TestAStoredViewShowsTheSame(t *testing.T) {
	view := viewOf(endsBadly(story.New("Book a bike.").Retrieve("bikes", `[{"id":"d1","content":"Bikes cost 20 EUR."}]`)).Crashes("gave up"))
	data, err := json.Marshal(view)
	require.NoError(t, err)
	var stored RunView
	require.NoError(t, json.Unmarshal(data, &stored))
	assert.Equal(t, render(t, view), render(t, stored))
}

func TestSecretsAreMaskedWhereverTheyAreRepeated(t *testing.T) {
	const password = "Xk29vLq7Tz04"
	view := viewOf(story.New("Log in. password: "+password).
		Retrieve("about "+password, `[{"id":"d1","content":"seen `+password+`"}]`).
		Call("echo_"+password, `{"text":"`+password+`"}`, "you said "+password).With("gen_ai.agent.name", "agent "+password).
		Throw("login", `{"word":"`+password+`"}`, password+" was refused").
		Say("Hello! I tried " + password + " 3 times.").Crashes("stuck on " + password))
	data, err := json.Marshal(view)
	require.NoError(t, err)
	assert.Contains(t, string(data), "you said [masked]")
	assert.NotContains(t, string(data), password)
}

func TestTextStaysText(t *testing.T) {
	const markup = "</pre></details><img src=x onerror=alert(1)>\u202e\x1b"
	page := writeReport(t, diagnosed(story.New(markup).Throw(markup[:44], `{"a":"<img>"}`, markup).Say("Sorry, I was unable to. "+markup).Crashes(markup)))
	assert.Contains(t, page, "&lt;img src=x")
	for _, raw := range []string{"<img", "\u202e", "\x1b"} {
		assert.NotContains(t, page, raw)
	}
}

func TestAHugeRunIsCappedAndKeepsItsCause(t *testing.T) {
	s := story.New("Read it all.")
	filler := strings.Repeat("lorem ipsum ", 500)
	read := func(from int) {
		for i := range 1000 {
			s.Span("execute_tool", "read").With("gen_ai.tool.name", "read").
				With("gen_ai.tool.call.arguments", fmt.Sprintf(`{"page":%d}`, from+i)).With("gen_ai.tool.call.result", fmt.Sprint(from+i, filler))
		}
	}
	read(0)
	read(1000)
	d := diagnosed(s.Say(strings.Repeat("and so on ", 100_000)))
	d.Verdict.Suspects = []verdict.Suspect{{Step: 900, Path: []int{900, 1100}}}
	view := NewRunView(d.Run, d.Verdict)

	assert.Greater(t, view.StepCount, 2000)
	assert.LessOrEqual(t, len(view.Steps), maxSteps)
	assert.Len(t, view.Path(), 2)
	data, err := json.Marshal(view)
	require.NoError(t, err)
	assert.Less(t, len(data), 400<<10)
	assert.Contains(t, render(t, view), "199 steps left out")
}

func TestAStepThatWasNotRecordedHasNoLink(t *testing.T) {
	view := viewOf(story.New("Hello").Crashes("boom"))
	require.NotEmpty(t, view.Verdict.Suspects)
	page := render(t, view)
	assert.Contains(t, page, "not recorded")
	assert.NotContains(t, page, "href=")
}

func TestRunsAreGroupedWorstFirst(t *testing.T) {
	runs := []Diagnosed{diagnosed(story.New("Hello").Turn(99).Say("Hello!"))}
	for n := range maxInFullInGroup + 2 {
		runs = append(runs, diagnosed(endsBadly(story.New("Book a bike.").Turn(n+1))))
	}
	page := writeReport(t, runs...)
	assert.Equal(t, 2, strings.Count(page, `<section class="group"`))
	assert.Equal(t, maxInFullInGroup+1, strings.Count(page, `<article class="run"`))
	assert.Contains(t, page, "2 runs not shown in full")
	assert.Less(t, strings.Index(page, runs[1].Verdict.TraceID), strings.Index(page, runs[0].Verdict.TraceID))
	for _, r := range runs {
		assert.Contains(t, page, r.Verdict.TraceID)
	}
	assert.Contains(t, writeReport(t), "no run of an agent")
	assert.ElementsMatch(t, verdict.Outcomes, worstFirst)
}
