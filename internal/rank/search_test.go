package rank

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/story"
)

// These runs are model-written and model-labelled. They keep the ranking sensible, and measure nothing.
// Step 1 is the question, and each search adds a model step and then a tool step.
func TestAgentsThatSearchAndAnswer(t *testing.T) {
	const (
		novel    = "The Salt Orchard is a novel by Mirela Dunca, published by Harrow Press. It was adapted for the stage by Tomas Rell."
		author   = "Mirela Dunca is a writer who was born in Sibiu and grew up in Trieste, where she still teaches at the university."
		adapter  = "Tomas Rell is a playwright who was born in Tartu, and has led the city theatre there for many seasons."
		stranger = "A salt marsh is a coastal wetland that is flooded and drained by the tides, and is home to grasses and wading birds."
	)
	ask := func() *story.Story { return story.New("Where was the author of The Salt Orchard born?") }
	begun := func() *story.Story { return ask().Call("search", `{"query":"The Salt Orchard author"}`, novel) }
	found := func() *story.Story { return begun().Call("search", `{"query":"Mirela Dunca birthplace"}`, author) }

	for name, test := range map[string]struct {
		story    *story.Story
		step     int
		evidence string
	}{
		"a misread result":         {found().Say("She was born in Trieste."), 6, "drew a conclusion"},
		"an answer from no result": {found().Say("She was born in Lisbon."), 6, "Lisbon"},
		"stopping a hop short":     {begun().Say("Probably in Harrow."), 4, "drew a conclusion"},
		"no search at all":         {ask().Say("In Lisbon."), 2, ""},
		"a search that repeats itself": {
			found().Call("search", `{"query":"Mirela Dunca born"}`, author).Call("search", `{"query":"Dunca home town"}`, author).Say("Trieste."), 10, "drew a conclusion",
		},
		"an empty search that was put right": {
			begun().Call("search", `{"query":"Dunca natal"}`, "No results found.").Call("search", `{"query":"Mirela Dunca"}`, author).Say("She was born in Trieste."),
			8, "searched no further",
		},
		"a guess after finding nothing": {
			begun().Call("search", `{"query":"Dunca natal"}`, `{"results":[]}`).Say("She was born in Lisbon."), 6, "searched no further",
		},
		"giving up after finding nothing": {
			begun().Call("search", `{"query":"Dunca natal"}`, "No results found.").Say("I could not find where she was born."), 4, "came back empty",
		},
		"giving up after finding another thing": {
			ask().Call("search", `{"query":"salt Orchard"}`, stranger).Say("I could not find the author."), 2, `"Orchard", and its result never mentions that`,
		},
		"giving up with the answer in hand": {found().Say("I could not find where she was born."), 6, "drew a conclusion"},
		"a query for another name": {
			ask().Call("search", `{"query":"The Salt Garden author"}`, "The Salt Garden is a book of poems by Ines Varga, who was born in Porto.").Say("In Porto."),
			2, `searched for "Garden"`,
		},
		"a query for another year": {
			story.New("Who won the Harrow Prize in 2019?").Call("search", `{"query":"Harrow Prize winner 2018"}`, "In 2018 the Harrow Prize went to Tomas Rell.").
				Say("It was Tomas Rell."), 2, `searched for "2018"`,
		},
		"a hunch that was checked is no drift": {
			ask().Call("search", `{"query":"novels by Tomas Rell"}`, adapter).Call("search", `{"query":"The Salt Orchard author"}`, novel).Say("In Tartu."),
			6, "drew a conclusion",
		},
		"a page size is no made-up value": {
			ask().Call("search", `{"query":"The Salt Orchard author","max_results":50}`, novel).Say("In Harrow."), 4, "drew a conclusion",
		},
		"queries written as plain text": {
			ask().Say("search: The Salt Orchard").Retrieve("The Salt Orchard", `[{"content":"`+novel+`"}]`).
				Say("search: Mirela Dunca").Retrieve("Mirela Dunca", `[{"content":"`+author+`"}]`).Say("Trieste."), 6, "drew a conclusion",
		},
	} {
		first := ranked(test.story)[0]
		assert.Equal(t, test.step, first.Step.Number, name)
		assert.Contains(t, strings.Join(first.Evidence, "\n"), test.evidence, name)
	}
}
