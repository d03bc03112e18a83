package trigger

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/landscape/keys"
)

func TestFirings(t *testing.T) {
	step := func(action, tool, target, phase string) keys.Set {
		return keys.NewSet("ACTION:"+action, "TOOL:"+tool, "TARGET:"+target, "PHASE:"+phase).Without(func(key string) bool { return key == "TARGET:" })
	}
	bad, good, look := step("write", "cancel", "a", "late"), step("write", "update", "a", "late"), step("read", "get", "a", "early")
	both, vague := step("write", "send", "b", "late"), step("write", "cancel", "", "late")
	library := NewLibrary([]Trap{{bad, "first"}, {bad, "second"}, {Keys: both}, {Keys: look}, {Keys: vague}},
		[]keys.Set{good, step("write", "send", "b", "mid")}, []keys.Set{bad, good, look, both, vague})
	traps, cores := library.Size()
	assert.Equal(t, [2]int{3, 1}, [2]int{traps, cores}, "a step on both sides is on neither")

	fired := func(p Params, sets ...keys.Set) (numbers []int) {
		var steps []keys.Step
		for i, set := range sets {
			steps = append(steps, keys.Step{Number: i + 1, Keys: set})
		}
		for _, m := range library.Firings(steps, p) {
			assert.Equal(t, "first", m.Trap.Finding)
			numbers = append(numbers, m.Step)
		}
		return numbers
	}
	p := DefaultParams()
	assert.Equal(t, []int{3}, fired(p, look, look, step("write", "cancel", "a", "early"), bad, bad, bad, bad, bad), "once, in any phase")
	assert.Empty(t, fired(p, bad, bad), "warm-up")
	assert.Empty(t, fired(p, look, look, look, good, both, vague), "a read, a core, a tie, no target")
	p.MaxFirings = 3
	assert.Equal(t, []int{3, 8}, fired(p, look, look, bad, bad, bad, bad, bad, bad), "cooldown")
}
