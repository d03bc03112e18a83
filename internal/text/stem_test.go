package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStemJoinsTheFormsOfAWordAndNoOthers(t *testing.T) {
	seen := map[uint64]string{}
	for _, forms := range []string{
		"seat Seats seating seated", "carry carries carried", "stop stopped stopping", "price prices priced pricing", "class classes",
		"cancel cancelled canceled", "quick quickly", "Anna Anna's", "sea", "bed", "king",
	} {
		words := strings.Fields(forms)
		for _, word := range words {
			assert.Equal(t, Stem(words[0]), Stem(word), word)
		}
		assert.Empty(t, seen[Stem(words[0])], forms)
		seen[Stem(words[0])] = forms
	}
}

func TestMinutesMayLackTheirZeroOnlyInARange(t *testing.T) {
	values := Scan("9:0-17:5").Values
	assert.Equal(t, []uint64{TimeKey(9 * 60), TimeKey(17*60 + 5)}, []uint64{values[0].Key, values[1].Key})
	assert.Equal(t, Figure, Scan("won 3:1").Values[0].Kind)
}
