package settle

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/memory/entity"
)

func TestRatesDecide(t *testing.T) {
	for _, c := range []struct {
		before, after Rate
		want          entity.Outcome
	}{
		{Rate{100, 30}, Rate{100, 0}, entity.Success},
		{Rate{20, 20}, Rate{20, 0}, entity.Success},
		{Rate{1000, 300}, Rate{1000, 140}, entity.Partial},
		{Rate{100, 30}, Rate{100, 29}, entity.Failed},
		{Rate{100, 30}, Rate{100, 80}, entity.Failed},
		{Rate{100, 30}, Rate{19, 0}, entity.Unknown},
		{Rate{100, 4}, Rate{1000, 0}, entity.Unknown},
		{Rate{10000, 100}, Rate{200, 0}, entity.Unknown},
		{Rate{}, Rate{100, 0}, entity.Unknown},
	} {
		got, grounds := Decide([]Release{{"1", c.before}, {"2", c.after}}, "2", []string{"2"})
		assert.Equal(t, c.want, got, grounds)
	}
	got, grounds := Decide([]Release{{"1", Rate{100, 30}}}, "2", nil)
	assert.Equal(t, entity.Unknown, got)
	assert.Equal(t, "no run of version 2 has been seen yet", grounds)
}

// The comparison is made again as runs come in, which gives chance many tries.
func TestAUselessFixIsRarelyEverCalledASuccess(t *testing.T) {
	const trials, rate = 1000, 0.2
	random, fooled := rand.New(rand.NewPCG(1, 2)), 0
	draw := func(r *Rate) {
		if r.Runs++; random.Float64() < rate {
			r.Failing++
		}
	}
	for range trials {
		var before, after Rate
		for range 100 {
			draw(&before)
		}
		for range 500 {
			if draw(&after); compare(before, after) == entity.Success {
				fooled++
				break
			}
		}
	}
	assert.Less(t, fooled, trials/100)
}
