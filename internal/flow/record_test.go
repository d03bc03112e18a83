package flow

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

func TestMixedUp(t *testing.T) {
	list := &run.Text{Value: `{"items":[{"id":"P-100","name":"Red Maple"},{"id":"P-200","name":"Sugar Maple"},{"id":"P-300","name":"Birch"}]}`}
	meant := func(id, spoken string) string {
		mixup, _ := New(&run.Run{}, text.NewLibrary()).MixedUp(text.Scan(id).Values[0], list, text.Scan(spoken).Words)
		return mixup.Meant.Value
	}
	assert.Equal(t, "P-200", meant("P-100", "a sugar maple"))
	assert.Equal(t, "P-300", meant("P-100", "the birch's price"))
	assert.Empty(t, meant("P-200", "a sugar maple"), "the right one")
	assert.Empty(t, meant("P-100", "a maple"), "a word that two have")
	assert.Empty(t, meant("P-100", "red, not sugar"), "both are named")
	assert.Empty(t, meant("P-100", "sugar or birch"), "two others are named")
	assert.Empty(t, meant("P-900", "birch"), "not in the list")
}

func TestScalars(t *testing.T) {
	got := Scalars(&run.Text{Value: `{"legs":[{"flightDate":"May 3"}],"seat_ids":["4A"]}`})
	assert.Equal(t, []string{"legs.0.flightDate", "seat_ids.0"}, []string{got[0].Path, got[1].Path})
	assert.True(t, got[0].Is(text.NewLexicon("date")))
	assert.False(t, got[0].Is(text.NewLexicon("flight")))
	assert.Equal(t, "seat_ids", got[1].Name)
	assert.Equal(t, "plain words", Scalars(&run.Text{Value: "plain words"})[0].Value)
}

func TestFollows(t *testing.T) {
	for figure, want := range map[string]bool{"58.55": true, "23.85": true, "123.60": true, "8.24": true, "61.15": false} {
		assert.Equal(t, want, Follows(text.Scan(figure).Values[0], []float64{41.2, 17.35}, []float64{20}), figure)
	}
}
