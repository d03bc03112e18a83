package flow

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/text"
)

func refund() *Graph {
	return New(story.New("Refund my order of Nov 6.").
		Call("find_order", `{"date":"2026-11-06"}`, `{"id":"A-1001"}`).
		Call("get_weather", `{}`, "fine").
		Call("get_order", `{"id":"a1001"}`, `{"goods":1840.5,"post":35.25}`).
		Say("You get back $1,840.50, under claim ZX-9.").Run(), text.NewLibrary())
}

func value(s string) text.Value { return text.Scan(s).Values[0] }

func TestValuesAreFoundInAnySpelling(t *testing.T) {
	g := refund()
	answer := g.Run.AnswerStep
	for written, step := range map[string]int{"2026-11-06": 1, "a1001": 3, "1.840,50": 7} {
		origin, found := g.Source(value(written), answer)
		require.True(t, found, written)
		assert.Equal(t, step, origin.Step.Number, written)
	}
	_, early := g.Source(value("1840.5"), g.Run.Steps[3])
	assert.False(t, early, "a value has no source before it is supplied")

	_, supplied := g.Source(value("ZX-9"), answer)
	first, _ := g.First(value("ZX-9"))
	assert.False(t, supplied)
	assert.Same(t, answer, first.Step)

	assert.True(t, g.Computed(value("1,875.75"), answer))
	assert.False(t, g.Computed(value("1,857.75"), answer))
}

func TestPathFollowsValuesPastUnrelatedSteps(t *testing.T) {
	g := refund()
	numbers := func(steps []*run.Step) (numbers []int) {
		for _, step := range steps {
			numbers = append(numbers, step.Number)
		}
		return numbers
	}
	assert.Equal(t, []int{1, 2, 3, 6, 7, 8}, numbers(g.Path(g.Run.Steps[0], g.Run.AnswerStep)))
	assert.Equal(t, []int{5, 8}, numbers(g.Path(g.Run.Steps[4], g.Run.AnswerStep)))
}
