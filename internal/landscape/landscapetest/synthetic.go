// Package landscapetest makes up runs whose traps are known.
package landscapetest

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/run"
)

// Bad is the tool whose call makes a run likely to fail.
const Bad = "cancel_order"

// Task makes up runs of a support agent, with look-ups in any order, detours and passing errors. Cohort "careful" makes
// the bad call in 20% of its runs and "hasty" in 60%. Nine in ten of those runs fail, and one in ten of the others.
func Task(task landscape.Task, count int, random *rand.Rand) []landscape.Run {
	runs := make([]landscape.Run, count)
	for i := range runs {
		cohort, risk := "careful", 0.2
		if i%2 == 1 {
			cohort, risk = "hasty", 0.6
		}
		r := &run.Run{}
		call := func(tool, arguments string) {
			step := &run.Step{Number: len(r.Steps) + 1, Kind: run.ToolCall, Tool: tool, Arguments: &run.Text{Value: arguments}, Output: &run.Text{Value: `{"ok":true}`}}
			if random.Float64() < 0.03 {
				step.Output.Value = "Error: 503 service unavailable"
			}
			r.Steps = append(r.Steps, step)
		}
		order := fmt.Sprintf(`{"order_id":"%s-1"}`, task.Name)
		call("get_customer", fmt.Sprintf(`{"customer_id":%q,"request_id":"r%d"}`, task.Name, random.Int()))
		for range 2 + random.IntN(5) {
			call([]string{"get_product", "get_invoice", "list_shipments"}[random.IntN(3)], fmt.Sprintf(`{"id":"P%d"}`, random.IntN(3)))
		}
		bad := random.Float64() < risk
		if bad {
			call(Bad, order)
		} else {
			call("get_order", order)
			call("update_order", order)
		}
		for range random.IntN(2) {
			call("get_policy", `{}`)
		}
		call("send_receipt", fmt.Sprintf(`{"ticket_id":"T%d"}`, random.Int()))
		runs[i] = landscape.Run{
			ID: fmt.Sprintf("%016x", random.Uint64()), Task: task, Cohort: cohort, Time: time.Unix(int64(i), 0), Steps: keys.Encode(r, nil),
		}
		if bad == (random.Float64() < 0.1) {
			runs[i].Outcome = 1
		}
	}
	return runs
}

// Tasks makes up several tasks, in the sets "even" and "odd".
func Tasks(tasks, runs int, seed uint64) (all []landscape.Run) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range tasks {
		all = append(all, Task(landscape.Task{Set: []string{"even", "odd"}[i%2], Name: fmt.Sprint("task", i)}, runs, random)...)
	}
	return all
}

// Paths makes a run of each path, in which a letter is a step. A path that ends in "+" succeeds.
func Paths(paths ...string) []landscape.Run {
	runs := make([]landscape.Run, len(paths))
	for i, path := range paths {
		runs[i].ID = fmt.Sprintf("%03d", i)
		for n, letter := range path {
			if letter == '+' {
				runs[i].Outcome = 1
			} else {
				runs[i].Steps = append(runs[i].Steps, keys.Step{Number: n + 1, Keys: keys.Set{keys.Tool.Key(string(letter))}})
			}
		}
	}
	return runs
}
