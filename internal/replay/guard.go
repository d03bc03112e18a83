package replay

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
)

// Diagnosis asks whether a tool is likely to write. Here a mistake does real harm, so the question is the opposite,
// and verbs such as query and fetch, which can carry any statement or method, do not count.
var (
	looks = text.NewLexicon("get, list, search, find, read, lookup, look up, view, show, describe, retrieve, count, check")
	doubt = text.NewLexicon("and, or, then, check in, check out, sql, mark, marks, create, creates, update, updates, delete, deletes, remove, removes, " +
		"replace, replaces, write, writes, send, sends, set, sets, add, adds, insert, inserts, modify, modifies, cancel, cancels, charge, charges, " +
		"books, reserve, reserves, run, runs, execute, executes, save, saves, pop, lock, claim, reset, resets, clear, clears")
	joiners = text.NewLexicon("and, or, then")
)

// onlyReads reports whether a tool's name begins with a verb of looking, and nothing in its name or description speaks of more.
func onlyReads(name, description string) bool {
	words := text.NameWords(name)
	described := text.Scan(description).Words
	return looks.At(words) > 0 && !doubt.In(words) && doubt.Count(described) == joiners.Count(described)
}

func (r *Replayer) allows(tool string) bool {
	return slices.ContainsFunc(r.Allowed, func(pattern string) bool {
		matched, _ := path.Match(pattern, tool)
		return matched || pattern == tool || pattern == "*"
	})
}

// forbidden returns the first of the calls that the agent must not be handed.
func (r *Replayer) forbidden(rec *Recording, calls []llm.Call, offered []llm.Tool) (tool string, found bool) {
	for _, call := range calls {
		description := ""
		if i := slices.IndexFunc(offered, func(t llm.Tool) bool { return t.Name == call.Tool }); i >= 0 {
			description = offered[i].Description
		}
		isFrameworks := rec.find(call.Tool, func(s *run.Step) bool { return s.IsAnswer || s.Kind == run.Handoff }) != nil
		if !r.allows(call.Tool) && !isFrameworks && !onlyReads(call.Tool, description) {
			return rec.quote(call.Tool), true
		}
	}
	return "", false
}

// agentObstacle looks for what would change something before a reply could be withheld.
func (r *Replayer) agentObstacle(rec *Recording, at *run.Step) string {
	if rec.actsThroughText() && !slices.Contains(r.Allowed, "*") {
		return "this agent reads its tool calls out of the model's text, so none can be withheld: give --allow-tool '*' where that is safe"
	}
	for _, step := range rec.Run.Steps {
		acts := step.Kind == run.ToolCall && !step.IsAnswer || step.Kind == run.MemoryWrite
		if acts && step.Caller == nil && !r.allows(toolOf(step)) && !onlyReads(toolOf(step), "") {
			return fmt.Sprintf("the agent runs %[1]s of its own accord, and that may change something: give --allow-tool %[1]q where it is safe", rec.quote(toolOf(step)))
		}
		if step.Kind != run.ModelCall || step.Number >= at.Number || step.Error != nil {
			continue
		}
		if step.Output == nil && step.Calls == nil {
			return fmt.Sprintf("the trace lacks step %d's reply; `culprit steps` says how to record it", step.Number)
		}
		if tool, found := r.forbidden(rec, replyOf(step).Calls, nil); found {
			return fmt.Sprintf("step %d, before the fork, calls %[2]s, which may change something: give --allow-tool %[2]q where it is safe", step.Number, tool)
		}
	}
	return ""
}

func toolOf(step *run.Step) string { return cmp.Or(step.Tool, step.Name) }
