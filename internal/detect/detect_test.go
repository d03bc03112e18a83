package detect

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/text"
)

// example is a run and all that one detector should find in it, each as "weight step fault". Step 1 is the
// user's question, and each call adds a model step and then a tool step.
type example struct {
	name  string
	story *story.Story
	want  string
}

const silent = ""

func expect(t *testing.T, detector *Detector, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { assert.Equal(t, e.want, findingsOf(detector, e.story.Run(), nil)) })
	}
}

func findingsOf(detector *Detector, r *run.Run, configs Configs) string {
	library := text.NewLibrary()
	defer library.Release()
	findings, _ := Run(NewCase(r, library), configs)
	var found []string
	for _, f := range findings {
		if f.Detector != detector.Name {
			continue
		}
		step := "unrecorded"
		if f.Step != nil {
			step = fmt.Sprint(f.Step.Number)
		}
		if f.Turn != nil {
			step = "earlier:" + step
		}
		found = append(found, fmt.Sprint([...]string{"hint", "recovered", "soft", "hard"}[f.Weight], " ", step, " ", f.Fault))
	}
	return strings.Join(found, ", ")
}

// opening begins a run whose first step does not show the question, so its own span does.
func opening(question string) *story.Story {
	return story.New(question).With("gen_ai.input.messages", question)
}

func times(n int, s *story.Story, add func(*story.Story)) *story.Story {
	for range n {
		add(s)
	}
	return s
}

func TestSettings(t *testing.T) {
	off, five, zero := false, 5.0, 0.0
	r := times(4, story.New("Any news?"), func(s *story.Story) { s.Call("get_news", `{}`, "none") }).Run()
	assert.Equal(t, "hard 4 agent", findingsOf(loop, r, nil))
	assert.Empty(t, findingsOf(loop, r, Configs{"loop": {Enabled: &off}}))
	assert.Empty(t, findingsOf(loop, r, Configs{"loop": {Threshold: &five}}))

	require.ErrorContains(t, Configs{"lop": {}}.Check(), "lop is no detector; use one of bad_argument, ")
	require.ErrorContains(t, Configs{"loop": {Threshold: &zero}}.Check(), "loop::threshold must be above 0")
	require.ErrorContains(t, Configs{"memory": {Threshold: &five}}.Check(), "memory::threshold is not allowed")
}

func TestWhatCouldNotBeCheckedIsListed(t *testing.T) {
	unchecked := func(s *story.Story) map[string]string {
		_, list := Run(NewCase(s.Run(), text.NewLibrary()), nil)
		needs := map[string]string{}
		for _, u := range list {
			needs[u.Detector] = u.Needs
		}
		return needs
	}
	assert.Empty(t, unchecked(story.New("Hi").Offer("greet", `{}`).Call("greet", `{}`, "hello").Say("Hello.")))
	bare := unchecked(story.New("Hi").Span("chat", "m").Span("execute_tool", "greet"))
	assert.Equal(t, "tool arguments", bare["loop"])
	assert.Equal(t, "finish reasons", bare["context_window"])
	assert.NotContains(t, bare, "retrieval")
}

func TestContentHintsAreForMissingContentOnly(t *testing.T) {
	assert.NotEmpty(t, ContentHints(story.New("Hi").Span("chat", "m").Run()))
	noDefinitions := story.New("Hi").Call("greet", `{}`, "hello").Say("Hello.").With("gen_ai.response.finish_reasons", nil)
	assert.Empty(t, ContentHints(noDefinitions.Run()))
}

func TestEveryDetectorIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/detectors.md")
	require.NoError(t, err)
	assert.Equal(t, len(Registry), strings.Count(string(page), "\n## `"))
	for _, d := range Registry {
		_, section, found := strings.Cut(string(page), "\n## `"+d.Name+"`\n")
		require.True(t, found, d.Name)
		section, _, _ = strings.Cut(section, "\n## ")
		assert.Equal(t, d.Threshold != 0, strings.Contains(section, fmt.Sprintf("`threshold` (%v)", d.Threshold)), d.Name)
	}
}
