package flow

import (
	"slices"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Telling reports whether v is rare enough that meeting it twice is no coincidence.
func Telling(v text.Value) bool { return v.Kind != text.Figure || v.Decimals > 0 || v.Number > 31 }

// Links returns the earlier steps that step took something from: for a model call, those in which the values that
// it wrote first appear; for a tool, the call that asked for it.
func (g *Graph) Links(step *run.Step) []*run.Step {
	if g.links == nil {
		g.links = make([][]*run.Step, len(g.Run.Steps))
	}
	if known := g.links[step.Number-1]; known != nil {
		return known
	}
	const maxLinks = 32
	links := []*run.Step{}
	follow := func(written *run.Text) {
		for _, v := range g.Doc(written).Values {
			if !Telling(v) || len(links) == maxLinks {
				continue
			}
			if origin, found := g.First(v); found && !origin.Context && origin.Step.Number < step.Number && !slices.Contains(links, origin.Step) {
				links = append(links, origin.Step)
			}
		}
	}
	switch {
	case step.Caller != nil:
		links = append(links, step.Caller)
	case step.Kind == run.ModelCall:
		follow(step.Output)
		for _, callee := range step.Callees {
			follow(callee.Arguments)
		}
	default:
		follow(step.Arguments)
	}
	g.links[step.Number-1] = links
	return links
}

// WalkBack visits the steps that symptom depends on, nearest first, until visit returns false. With each comes a
// function that gives the way from that step to the symptom.
func (g *Graph) WalkBack(symptom *run.Step, visit func(step *run.Step, path func() []*run.Step) bool) {
	towards := map[*run.Step]*run.Step{symptom: nil}
	for queue := []*run.Step{symptom}; len(queue) > 0; queue = queue[1:] {
		step := queue[0]
		path := func() (steps []*run.Step) {
			for at := step; at != nil; at = towards[at] {
				steps = append(steps, at)
			}
			return steps
		}
		if !visit(step, path) {
			return
		}
		for _, link := range g.Links(step) {
			if _, seen := towards[link]; !seen {
				towards[link] = step
				queue = append(queue, link)
			}
		}
	}
}

// Path is the shortest chain of links from cause to symptom, or just those two if values do not join them.
func (g *Graph) Path(cause, symptom *run.Step) []*run.Step {
	if symptom == nil || symptom.Number <= cause.Number {
		return []*run.Step{cause}
	}
	steps := []*run.Step{cause, symptom}
	if symptom.Caller != nil && symptom.Caller.Number > cause.Number {
		steps = []*run.Step{cause, symptom.Caller, symptom}
	}
	g.WalkBack(symptom, func(step *run.Step, path func() []*run.Step) bool {
		if step == cause {
			steps = path()
		}
		return step != cause
	})
	return steps
}
