package replay

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/verdict"
)

// Comparison is how several arms did, each forked at the same step of the same runs.
type Comparison struct {
	Schema int `json:"schema"`
	// Runs counts those that were compared, and Tasks the independent units that they make.
	Runs    int       `json:"runs"`
	Tasks   int       `json:"tasks"`
	Arms    []Arm     `json:"arms"`
	Skipped []Skipped `json:"skipped"`
}

// Arm is one treatment. The first is the untouched one.
type Arm struct {
	Name string `json:"name"`
	// Tasks counts those on which the arm could be tried, and Reason says why it could not on some.
	Tasks  int    `json:"tasks"`
	Reason string `json:"reason,omitempty"`
	// Rate is the share of tries that got past the problem, and Finished the share that also passed to the end.
	Rate     float64 `json:"rate"`
	Finished float64 `json:"finished"`
	// Difference is from the untouched arm's rate.
	Difference *Interval `json:"difference,omitempty"`
}

// Interval is an estimate and its 95% bounds.
type Interval struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Skipped is a run that is in no arm.
type Skipped struct {
	TraceID string `json:"trace_id"`
	Reason  string `json:"reason"`
}

// arms returns the treatments at the step that would read the recovery note, or why the run has none.
func (r *Replayer) arms(rec *Recording, notes []string) ([]fix.Fix, string) {
	at := rec.recovery.At
	if at == nil {
		return nil, "no model call read a result at which the run went wrong"
	}
	arms := []fix.Fix{{Name: "untouched", At: at}, fix.Hotter(at), rec.recovery}
	arms[1].Name = fix.HotterName
	for i, note := range notes {
		arms = append(arms, fix.Note(CustomName(i), at, rec.mask(note)))
	}
	if reason := r.obstacle(rec, arms[0]); reason != "" {
		return nil, reason
	}
	return arms, ""
}

// CustomName names the user's own fixes, counted from 0.
func CustomName(i int) string {
	if i == 0 {
		return "custom"
	}
	return fmt.Sprint("custom_", i+1)
}

// CompareCost counts what Compare can use.
func (r *Replayer) CompareCost(recordings []*Recording, notes []string) (cost Cost) {
	for _, rec := range recordings {
		arms, _ := r.arms(rec, notes)
		for _, arm := range arms {
			if r.obstacle(rec, arm) == "" {
				r.addCost(&cost, rec, arm.At)
			}
		}
	}
	return cost
}

// Compare runs every arm on every recording, with one more arm for each note. It fails only when ctx ends.
func (r *Replayer) Compare(ctx context.Context, recordings []*Recording, notes []string) (Comparison, error) {
	comparison := Comparison{Schema: verdict.Schema, Arms: []Arm{}, Skipped: []Skipped{}}
	// Runs of one task are alike, so their tries are pooled and count once.
	var tasks []map[string]pair
	for _, rec := range recordings {
		arms, reason := r.arms(rec, notes)
		var untouched []Try
		if reason == "" {
			untouched, reason = r.tryArm(ctx, rec, arms[0])
		}
		if reason != "" {
			comparison.Skipped = append(comparison.Skipped, Skipped{rec.Verdict.TraceID, reason})
			continue
		}
		comparison.Runs++
		task := cmp.Or(rec.Run.Task, rec.Verdict.TraceID)
		for i, arm := range arms {
			if i == len(tasks) {
				comparison.Arms, tasks = append(comparison.Arms, Arm{Name: arm.Name}), append(tasks, map[string]pair{})
			}
			tries := untouched
			if i > 0 {
				tries, reason = r.tryArm(ctx, rec, arm)
			}
			if reason != "" {
				comparison.Arms[i].Reason = reason
				continue
			}
			tasks[i][task] = pair{append(tasks[i][task].tries, tries...), append(tasks[i][task].untouched, untouched...)}
		}
	}
	for i := range comparison.Arms {
		comparison.Arms[i].score(tasks[i])
	}
	if len(tasks) > 0 {
		comparison.Tasks, comparison.Arms[0].Difference = len(tasks[0]), nil
	}
	return comparison, ctx.Err()
}

// pair is an arm's tries, and the untouched ones of the same runs. Many models take no other temperature, so one arm
// that cannot be tried must not cost the others their runs.
type pair struct{ tries, untouched []Try }

func (r *Replayer) tryArm(ctx context.Context, rec *Recording, arm fix.Fix) (tries []Try, reason string) {
	if reason = r.obstacle(rec, arm); reason != "" {
		return nil, reason
	}
	if tries = r.arm(ctx, rec, arm); count(tries, Broken) > 0 {
		return nil, firstOf(tries, Broken).Detail
	}
	return tries, ""
}

func (a *Arm) score(tasks map[string]pair) {
	if a.Tasks = len(tasks); a.Tasks == 0 {
		return
	}
	var differences []float64
	for _, task := range slices.Sorted(maps.Keys(tasks)) {
		past := share(tasks[task].tries, Passed, EndedEarly)
		a.Rate, a.Finished = a.Rate+past, a.Finished+share(tasks[task].tries, Passed)
		differences = append(differences, past-share(tasks[task].untouched, Passed, EndedEarly))
	}
	a.Rate, a.Finished, a.Difference = a.Rate/float64(a.Tasks), a.Finished/float64(a.Tasks), new(paired(differences))
}

func share(tries []Try, outcomes ...Outcome) float64 {
	return float64(count(tries, outcomes...)) / float64(len(tries))
}

// paired is the mean of differences from -1 to 1, with Agresti and Min's interval for matched pairs: half an
// observation is added for each way that a pair can turn out, so that a few equal differences do not claim certainty.
func paired(differences []float64) Interval {
	const z = 1.96
	var sum, squares float64
	for _, d := range differences {
		sum, squares = sum+d, squares+d*d
	}
	n := float64(len(differences))
	value, centre := sum/n, sum/(n+2)
	margin := z * math.Sqrt(((squares+1)/(n+2)-centre*centre)/(n+2))
	return Interval{Value: value, Low: max(-1, min(value, centre-margin)), High: min(1, max(value, centre+margin))}
}
