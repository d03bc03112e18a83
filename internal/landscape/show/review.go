package show

import (
	"io"
	"math/rand/v2"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/landscape"
)

// reviewItem hides the block's side and its runs' outcomes. Set, task and block lead back to them in the JSON report.
type reviewItem struct {
	landscape.Task
	Block int       `json:"block"`
	Steps []Example `json:"steps"`
	// Label is for the reader to fill in.
	Label string `json:"label"`
}

// WriteReview writes a sample of traps, cores and other blocks for people to judge blind, as JSON lines in mixed order.
func (r *Report) WriteReview(w io.Writer) error {
	const perSide, examples = 20, 5
	random := rand.New(rand.NewPCG(1, 0))
	type choice struct {
		task  *Task
		block int
	}
	var sample []choice
	for _, side := range []landscape.Side{landscape.Trap, landscape.Core, landscape.Neither} {
		var all []choice
		for _, t := range r.Tasks {
			for _, b := range t.On(side) {
				all = append(all, choice{t, b.ID})
			}
		}
		for _, i := range random.Perm(len(all))[:min(len(all), perSide)] {
			sample = append(sample, all[i])
		}
	}
	for _, i := range random.Perm(len(sample)) {
		c := sample[i]
		steps := c.task.Examples(c.block, examples)
		random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
		if err := display.WriteJSON(w, reviewItem{Task: c.task.Task, Block: c.block, Steps: steps}); err != nil {
			return err
		}
	}
	return nil
}
