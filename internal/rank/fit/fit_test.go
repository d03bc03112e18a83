package fit

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/rank"
)

func TestWeightsAreLogOdds(t *testing.T) {
	choice := func(right ...bool) Example { return Example{Features: []rank.Vector{{1, 1}, {0, 1}}, Right: right} }
	examples := slices.Repeat([]Example{choice(true, false), choice(true, false), choice(true, false), choice(false, true)}, 200)
	weights := Weights(examples)
	assert.InDelta(t, math.Log(3), weights[0], 0.02)
	assert.Zero(t, weights[1], "a feature that all candidates have tells nothing")
	assert.Less(t, Weights(examples[:4])[0], weights[0]-0.3, "few runs move a weight less")
}
