package landscape_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/landscape/landscapetest"
	"github.com/culprit/culprit/internal/story"
)

func build(paths ...string) *landscape.Landscape {
	return landscape.Build(landscapetest.Paths(paths...), landscape.DefaultParams())
}

func blockOf(t *testing.T, l *landscape.Landscape, tool string) *landscape.Block {
	t.Helper()
	i := slices.IndexFunc(l.Blocks, func(b *landscape.Block) bool { return l.Tools(b)[0] == tool })
	require.GreaterOrEqual(t, i, 0, "no block of %s", tool)
	return l.Blocks[i]
}

func TestFieldMatchesTheWorkedExample(t *testing.T) {
	l := build("XY+", "XY+", "XY+", "XY", "XZ", "XZ", "XZ", "X+")
	for tool, want := range map[string]struct {
		seed, field float64
		side        landscape.Side
	}{"X": {0, -0.058403, landscape.Neither}, "Y": {0.176777, 0.557809, landscape.Core}, "Z": {-0.306186, -1, landscape.Trap}} {
		b := blockOf(t, l, tool)
		assert.InDelta(t, want.seed, b.Seed, 1e-6, tool)
		assert.InDelta(t, want.field, b.Field, 1e-6, tool)
		assert.Equal(t, want.side, b.Side, tool)
	}
	assert.Equal(t, "3 of 3 runs that called `Z` failed; 1 of 5 others did", l.Finding(blockOf(t, l, "Z"), nil))
	assert.Equal(t, "3 of 4 runs that called `Y` succeeded; 1 of 4 others did", l.Finding(blockOf(t, l, "Y"), nil))

	// Without any one of its three visitors, Z has too few to be a trap.
	assert.True(t, l.Walks[4].InSample.Trap)
	assert.False(t, l.Walks[4].Events.Trap)
}

func TestRepairIsACoreAfterATrap(t *testing.T) {
	l := build("XZY+", "XYZ", "XY+", "XY+", "XY+", "XY+", "XZ", "XZ", "XZ", "XZ", "q")
	assert.Equal(t, landscape.Events{Access: true, Trap: true, Repair: true}, l.Walks[0].Events)
	assert.Equal(t, landscape.Events{Access: true, Trap: true}, l.Walks[1].Events)
	assert.Equal(t, []int{2}, l.Walks[1].Trapped)
	assert.Zero(t, l.Walks[10].Events)
}

func TestTooLittleDataIsNamed(t *testing.T) {
	for want, paths := range map[string][]string{
		"needs 6 runs with a known outcome, has 2": {"XY+", "XZ"},
		"needs a failed run; all 6 succeeded":      slices.Repeat([]string{"XY+"}, 6),
		"needs a successful run; all 6 failed":     slices.Repeat([]string{"XY"}, 6),
		"needs 2 groups of alike steps, has 1":     {"Xa+", "Xb+", "Xc+", "Xd", "Xe", "Xf"},
		"needs 2 groups of alike steps, has 0":     {"+", "+", "+", "", "", ""},
	} {
		assert.Equal(t, want, build(paths...).Missing)
	}
}

func TestEveryTwinIsInItsBlock(t *testing.T) {
	l := build(slices.Repeat([]string{"XY+", "XZ"}, 25)...)
	x := blockOf(t, l, "X")
	assert.Equal(t, 7, x.Size)
	assert.Len(t, x.Visitors, 50)
	assert.InDelta(t, 1, l.Coverage(), 0)
}

func TestBasinsGatesAndLoops(t *testing.T) {
	l := build(slices.Concat(slices.Repeat([]string{"Xabcabcabcabc", "Xbcabcabca"}, 4), slices.Repeat([]string{"XaG+", "XGGG+"}, 3))...)
	a, b, c, g := blockOf(t, l, "a").ID, blockOf(t, l, "b").ID, blockOf(t, l, "c").ID, blockOf(t, l, "G").ID
	require.Len(t, l.Basins, 1)
	// X fails in 8 of 14 runs, which is enough for a basin to grow through.
	assert.ElementsMatch(t, []int{blockOf(t, l, "X").ID, a, b, c}, l.Basins[0].Blocks)
	assert.InDelta(t, 1-(87.0/93)*(87.0/93)*(87.0/93), l.Basins[0].Escape, 1e-9)
	assert.Equal(t, "sticky", l.Basins[0].Hold)
	assert.Equal(t, []landscape.Gate{{Block: g, Runs: 6, Uplift: 1}}, l.Gates)
	assert.Equal(t, []landscape.Loop{{Blocks: []int{a, b, c}, Runs: 8, Failed: 8}, {Blocks: []int{g}, Runs: 3}}, l.Loops)
}

func TestOrderAndRepeatsOfTheInputDoNotMatter(t *testing.T) {
	runs, random := landscapetest.Tasks(3, 30, 1), rand.New(rand.NewPCG(2, 0))
	want := landscape.BuildAll(runs, landscape.DefaultParams())
	for range 3 {
		runs = append(runs, runs[0])
		random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
		assert.Equal(t, want, landscape.BuildAll(runs, landscape.DefaultParams()))
	}
}

func TestPlantedCallsFallInTraps(t *testing.T) {
	planted, trapped, heldOut, others, othersTrapped := 0.0, 0.0, 0.0, 0.0, 0.0
	for _, l := range landscape.BuildAll(landscapetest.Tasks(20, 60, 1), landscape.DefaultParams()) {
		for _, w := range l.Walks {
			for i, step := range w.Steps {
				in := 0.0
				if w.Primary[i] != landscape.None && l.Blocks[w.Primary[i]].Side == landscape.Trap {
					in = 1
				}
				if !step.Keys.Has(keys.Tool, landscapetest.Bad) {
					others, othersTrapped = others+1, othersTrapped+in
				} else if planted, trapped = planted+1, trapped+in; slices.Contains(w.Trapped, i) {
					heldOut++
				}
			}
		}
	}
	t.Logf("in a trap: %.1f%% of %.0f planted calls (%.1f%% held out), %.1f%% of other steps", 100*trapped/planted, planted, 100*heldOut/planted, 100*othersTrapped/others)
	assert.GreaterOrEqual(t, trapped/planted, 0.9)
	assert.Less(t, othersTrapped/others, 0.15)
}

func TestATrapIsNamedWithTheLookUpThatItSkips(t *testing.T) {
	l := landscape.BuildAll(landscapetest.Tasks(1, 60, 1), landscape.DefaultParams())[0]
	assert.Regexp(t, "^called `cancel_order` on one value of `order_id` .*before any `get_order`$", l.Name(l.On(landscape.Trap)[0], nil))
}

func TestTheOldestRunsAreDroppedWhole(t *testing.T) {
	runs, p := variedRuns(10, 50), landscape.DefaultParams()
	runaway := variedRuns(1, 400)[0]
	runaway.ID, runaway.Time = "runaway", time.Unix(99, 0)
	p.MaxNodes = 420
	l := landscape.Build(append(runs, runaway), p)
	assert.Equal(t, 3, l.Dropped)
	assert.Equal(t, runs[2:], l.Runs())
}

func TestParamsAreChecked(t *testing.T) {
	p := landscape.DefaultParams()
	require.NoError(t, p.Validate())
	p.Neighbours = 0
	require.EqualError(t, p.Validate(), "neighbours is 0; it must be from 2 to 64")
}

// variedRuns has hardly any twins, which is the most work.
func variedRuns(count, steps int) []landscape.Run {
	random := rand.New(rand.NewPCG(3, 0))
	pick := func(c keys.Channel, values int) string { return c.Key(fmt.Sprint(random.IntN(values))) }
	runs := make([]landscape.Run, count)
	for i := range runs {
		runs[i] = landscape.Run{ID: fmt.Sprintf("%03d", i), Time: time.Unix(int64(i), 0), Outcome: float64(i % 2)}
		for n := range steps {
			runs[i].Steps = append(runs[i].Steps, keys.Step{Number: n + 1, Keys: keys.NewSet(pick(keys.Tool, 12), pick(keys.Action, 5),
				pick(keys.Command, 8), pick(keys.Observed, 4), pick(keys.Target, 40), pick(keys.Kind, 4), keys.Phase.Key(keys.Phases[keys.Third(n, steps)]))})
		}
	}
	return runs
}

func BenchmarkBuild(b *testing.B) {
	for name, runs := range map[string][]landscape.Run{
		"20 runs of a tool task": landscapetest.Tasks(1, 20, 1), "3000 varied steps": variedRuns(60, 50), "1000 runs of a tool task": landscapetest.Tasks(1, 1000, 1),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				require.Empty(b, landscape.Build(runs, landscape.DefaultParams()).Missing)
			}
		})
	}
}

func TestLuckIsFishersExactTest(t *testing.T) {
	l := landscape.Build(landscapetest.Paths("XY+", "XY+", "XY+", "XY", "XZ", "XZ", "XZ", "X+"), landscape.DefaultParams())
	assert.InDelta(t, 4.0/56, l.Luck(3, 3, false), 1e-9)
	assert.InDelta(t, 17.0/70, l.Luck(4, 1, true), 1e-9)
	assert.InDelta(t, 1, l.Luck(3, 0, false), 1e-9)
	assert.Equal(t, 2, l.Candidates())
}

func TestALookUpThatGoodRunsMakeLaterWasNotSkipped(t *testing.T) {
	var runs []landscape.Run
	for i := range 12 {
		s := story.New("Hi.").Call("get_user", `{}`, "Ada").Call([]string{"cancel_order", "update_order"}[i%2], `{}`, "ok").Call("list_orders", `{}`, "W1")
		runs = append(runs, landscape.Run{ID: string(rune('a' + i)), Outcome: float64(i % 2), Steps: keys.Encode(s.Run(), nil)})
	}
	l := landscape.Build(runs, landscape.DefaultParams())
	assert.Equal(t, "called `cancel_order` midway", l.Name(l.On(landscape.Trap)[0], nil))
}
