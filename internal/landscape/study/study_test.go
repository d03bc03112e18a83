package study

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/landscapetest"
)

func build(runs []landscape.Run) []*landscape.Landscape {
	return Built(landscape.BuildAll(runs, landscape.DefaultParams()))
}

func shuffled(runs []landscape.Run) []landscape.Run {
	rand.New(rand.NewPCG(7, 0)).Shuffle(len(runs), func(i, j int) { runs[i].Outcome, runs[j].Outcome = runs[j].Outcome, runs[i].Outcome })
	return runs
}

func TestDemandOfShuffledOutcomesIsNearZero(t *testing.T) {
	landscapes := build(shuffled(landscapetest.Tasks(200, 20, 1)))
	honest, biased := Demand(landscapes, 200), DemandInSample(landscapes, 200)
	t.Logf("held out %+.3f, in sample %+.3f", honest, biased)
	for _, e := range honest.List() {
		assert.InDelta(t, 0, float64(e.Value), 0.06)
	}
	assert.Less(t, float64(biased.Trap.High), -0.1)
	assert.Greater(t, float64(biased.Access.Low), 0.1)
}

func TestAlikeCohortsAreRarelyToldApart(t *testing.T) {
	const trials = 100
	random := rand.New(rand.NewPCG(3, 0))
	for _, tasks := range []int{1, 2, 4} {
		landscapes, told := build(landscapetest.Tasks(tasks, 20, 2)), 0
		for range trials {
			for _, l := range landscapes {
				random.Shuffle(len(l.Walks), func(i, j int) { l.Walks[i].Cohort, l.Walks[j].Cohort = l.Walks[j].Cohort, l.Walks[i].Cohort })
			}
			told += int(indicator(Supplies(landscapes, 200)[0].Trap.Clear()))
		}
		t.Log(tasks, "tasks:", told, "of", trials)
		assert.LessOrEqual(t, told, trials/10, "%d tasks", tasks)
	}
}

func TestAPromptThatDiffersInEveryRunIsOneCohort(t *testing.T) {
	runs := landscapetest.Tasks(1, 200, 1)
	for i := range runs[20:] {
		runs[20+i].Cohort = runs[20+i].ID
	}
	assert.Equal(t, []string{"careful", "hasty", landscape.OtherCohorts}, cohortsOf(build(runs)))
}

func TestTheHastyCohortWalksIntoTraps(t *testing.T) {
	landscapes := build(landscapetest.Tasks(8, 60, 1))
	assert.Less(t, float64(Demand(landscapes, 200).Trap.High), -0.3)
	for _, tasks := range [][]*landscape.Landscape{landscapes, landscapes[:1]} {
		supplies := Supplies(tasks, 200)
		require.Len(t, supplies, 2)
		careful, hasty := supplies[0], supplies[1]
		assert.Positive(t, float64(hasty.Trap.Value))
		assert.Less(t, hasty.Trap.Low, hasty.Trap.High)
		assert.InDelta(t, 0, float64(careful.Trap.Value+hasty.Trap.Value), 1e-9)
	}

	a := Analyse(landscapes)
	assert.Less(t, float64(a.Variance.Trap.Cohort.P), 0.001)
	assert.Greater(t, a.Variance.Trap.Cohort.Share, a.Variance.Trap.Group.Share)
	assert.Greater(t, float64(a.Fit.Pearson), 0.9)
	assert.Greater(t, a.Separation.Accuracy, a.Separation.Chance+0.3)
	assert.Greater(t, a.Redirects.Gain, a.Redirects.ControlGain+0.05)
	assert.Equal(t, 16, a.Sharing.Built)
	assert.Greater(t, float64(a.Sharing.Overlap), 0.4)
	overlapOf := func(change string) Number {
		return a.Stability[slices.IndexFunc(a.Stability, func(v Variant) bool { return v.Change == change })].Overlap
	}
	assert.Greater(t, overlapOf("seed_weight=0.80"), overlapOf("without TOOL"))
}

func TestTheTriggerFiresOnBadRunsOnlyIfTheyDiffer(t *testing.T) {
	rates := func(runs []landscape.Run) (bad, good float64) {
		p := landscape.DefaultParams()
		f := Backtest(landscape.BuildAll(runs, p), p.Trigger, []float64{p.Trigger.Threshold})[0]
		require.Equal(t, len(runs), f.Bad+f.Good)
		return float64(f.BadFired) / float64(f.Bad), float64(f.GoodFired) / float64(f.Good)
	}
	bad, good := rates(landscapetest.Tasks(10, 60, 1))
	t.Logf("fires on %.3f of bad runs and %.3f of good ones", bad, good)
	assert.Greater(t, bad, 0.75)
	assert.Less(t, good, 0.2)
	bad, good = rates(shuffled(landscapetest.Tasks(10, 60, 1)))
	assert.InDelta(t, good, bad, 0.1)
}

func TestDemandWeighsGradedOutcomes(t *testing.T) {
	walk := func(outcome float64, trapped bool) *landscape.Walk {
		return &landscape.Walk{Run: landscape.Run{Outcome: outcome}, Events: landscape.Events{Trap: trapped}}
	}
	d := Demand([]*landscape.Landscape{{Walks: []*landscape.Walk{walk(1, false), walk(0.5, true), walk(0, true)}}}, 0)
	assert.InDelta(t, 0.5/1.5-1, float64(d.Trap.Value), 1e-9)
	assert.False(t, Demand(nil, 100).Trap.Value.Defined())
}

func TestRankCorrelationsWithTies(t *testing.T) {
	// Of six pairs four agree, one disagrees, and one is tied in x.
	kendall, spearman := rankCorrelations([]float64{1, 2, 2, 3}, []float64{1, 2, 4, 3})
	assert.InDelta(t, 0.547723, float64(kendall), 1e-6)
	assert.InDelta(t, 0.632456, float64(spearman), 1e-6)

	set := func(values ...Number) (supplies []Supply) {
		for i, value := range values {
			supplies = append(supplies, Supply{Cohort: string(rune('a' + i)), Success: Estimate{Value: value}})
		}
		return supplies
	}
	a := agreement([][]Supply{set(1, 2, 3), set(3, 2, 1), set(1, 2), set(0, 0, 0)}, func(s Supply) Estimate { return s.Success })
	assert.Equal(t, 1, a.Pairs)
	assert.InDelta(t, -1, float64(a.Kendall), 1e-9)
}

func TestUnexplainedOfAnUnevenDesign(t *testing.T) {
	var rows, columns factor
	var values []float64
	for _, cell := range []string{"ax", "ax", "ax", "ay", "bx", "by", "by"} {
		rows.add(cell[:1])
		columns.add(cell[1:])
		values = append(values, 2*float64(cell[0]-'a')+5*float64(cell[1]-'x'))
	}
	assert.InDelta(t, 0, unexplained(values, rows, columns), 1e-9)
	assert.InDelta(t, 25*(3.0/4+2.0/3), unexplained(values, rows), 1e-9)
}
