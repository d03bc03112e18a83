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
	examples := slices.Repeat([]Example{choice(false, true), choice(false, true), choice(false, true), choice(true, false)}, 800)
	weights := Weights(examples)
	assert.InDelta(t, -math.Log(3), weights[0], 0.02)
	assert.InDelta(t, rank.Prior()[1], weights[1], 0, "a feature that all candidates have tells nothing")
	assert.Greater(t, Weights(examples[:4])[0], weights[0]+1, "few runs move a weight less")
}
