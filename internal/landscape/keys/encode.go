package keys

import (
	"cmp"
	"strings"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Reply is the TOOL of a message to the user.
const Reply = "reply"

// Phases are the thirds of a run.
var Phases = [...]string{"early", "mid", "late"}

// Third says in which third of count things the one at index lies.
func Third(index, count int) int { return min(2, 3*index/max(1, count-1)) }

// Encode returns the actions of a run: its calls, hand-offs and replies. A model call that only asks for a tool is
// part of that tool's step. Finished and open runs go through this one function.
func Encode(r *run.Run, actions Actions) []Step { return encode(&names{run: r}, actions) }

func encode(n *names, actions Actions) []Step {
	e := encoder{names: n, actions: actions, library: text.NewLibrary()}
	defer e.library.Release()
	var acts []*run.Step
	for _, step := range n.run.Steps {
		if IsAction(step) {
			acts = append(acts, step)
		}
	}
	steps := make([]Step, len(acts))
	for i, step := range acts {
		e.keys = make([]string, 0, 8)
		e.encode(step)
		e.add(Phase, Phases[Third(i, len(acts))])
		steps[i] = Step{Number: step.Number, Keys: NewSet(e.keys...)}
	}
	return steps
}

// IsAction reports whether Encode gives the step keys.
func IsAction(step *run.Step) bool {
	if step.Kind == run.ModelCall {
		return len(step.Calls) == 0 && len(step.Callees) == 0 && (step.Output != nil || step.Error != nil)
	}
	return step.Kind != run.UserTurn
}

type encoder struct {
	*names
	actions Actions
	library *text.Library
	keys    []string
	queries []map[uint32]bool
	sources map[string]bool
}

func (e *encoder) add(c Channel, value string) {
	if value != "" {
		e.keys = append(e.keys, c.Key(value))
	}
}

func (e *encoder) encode(step *run.Step) {
	action := e.actions.Of(step)
	e.add(Tool, e.name(ToolName(step)))
	e.add(Action, action)
	if step.Kind == run.ModelCall {
		if step.Error != nil {
			e.observe(step, action)
		}
		return
	}
	call := readCall(step, action)
	e.add(Command, strings.ToLower(e.name(call.command)))
	for _, target := range call.targets {
		e.add(Target, e.name(target.Name)+"="+target.Hash)
		e.add(Kind, e.name(target.kind))
	}
	e.observe(step, action)
	if call.query != "" {
		e.add(Novelty, e.novelty(call.query))
	}
	if action == Search {
		e.addSources(step)
	}
}

// ToolName is the step's tool without the name of the server that offers it.
func ToolName(step *run.Step) string {
	if step.Kind == run.ModelCall {
		return Reply
	}
	tool := cmp.Or(step.Tool, step.Name)
	if i := strings.LastIndex(tool, "__"); i > 0 && i+2 < len(tool) {
		return tool[i+2:]
	}
	return tool
}
