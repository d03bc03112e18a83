package replay

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/run"
)

// allowsAll reports whether the user has given up every guard.
func (r *Replayer) allowsAll() bool { return slices.Contains(r.Allowed, "*") }

func (r *Replayer) allows(tool string) bool {
	return r.allowsAll() || slices.ContainsFunc(r.Allowed, func(pattern string) bool {
		matched, _ := path.Match(pattern, tool)
		return matched || pattern == tool
	})
}

// mayRun reports whether a tool was allowed or changes nothing. The agent's request, if there is one yet, says what it offers now.
func (r *Replayer) mayRun(rec *Recording, tool string, offered ...llm.Tool) bool {
	var description string
	for _, s := range rec.Run.Steps {
		if s.Kind != run.ModelCall && s.Tool == tool && rec.isFrameworks(s) {
			return true
		}
		if recorded := s.Offered.Find(tool); recorded != nil && recorded.ReadOnly {
			return true
		} else if recorded != nil {
			description = recorded.Description.String()
		}
	}
	if i := slices.IndexFunc(offered, func(t llm.Tool) bool { return t.Name == tool }); i >= 0 {
		description = offered[i].Description
	}
	return r.allows(tool) || onlyReads(tool, description)
}

// isFrameworks reports whether a call only handed over the answer, under a name that frameworks reserve, or was seen to
// pass the run to another agent.
func (rec *Recording) isFrameworks(step *run.Step) bool {
	if step.Kind == run.Handoff {
		next := fix.Reader(rec.Run, step)
		return next != nil && step.Caller != nil && next.Agent != step.Caller.Agent
	}
	return step.IsAnswer && strings.HasPrefix(step.Tool, "final_")
}

// forbidden returns the first of the calls that the agent must not be handed.
func (r *Replayer) forbidden(rec *Recording, calls []llm.Call, offered []llm.Tool) (tool string, found bool) {
	for _, call := range calls {
		if !r.mayRun(rec, call.Tool, offered...) {
			return rec.quote(call.Tool), true
		}
	}
	return "", false
}

// hostedTool returns the first thing in a request that the provider may act on itself, before any reply could be withheld.
func (r *Replayer) hostedTool(body []byte) string {
	request := gjson.ParseBytes(body)
	var hosted []string
	for _, tool := range request.Get("tools").Array() {
		if kind := tool.Get("type").Str; !slices.Contains([]string{"", "function", "custom", "namespace"}, kind) {
			hosted = append(hosted, cmp.Or(tool.Get("name").Str, strings.TrimSuffix(kind, "_toolset")))
		}
	}
	// A stored prompt brings tools of its own, and a stored conversation would be added to.
	for _, field := range [][2]string{{"mcp_servers.0", "mcp"}, {"web_search_options", "web_search"}, {"prompt.id", "stored_prompt"}, {"conversation", "stored_conversation"}} {
		if request.Get(field[0]).Type != gjson.Null {
			hosted = append(hosted, field[1])
		}
	}
	return cmp.Or(slices.DeleteFunc(hosted, r.allows)...)
}

// agentObstacle looks for what would run before a reply could be withheld.
func (r *Replayer) agentObstacle(rec *Recording, at *run.Step) string {
	if r.unguarded != "" {
		return r.unguarded
	}
	if rec.actsThroughText() && !r.allowsAll() {
		return "this agent reads its tool calls out of the model's text, so none can be withheld: give --allow-tool '*' where that is safe"
	}
	var tools []string
	need := func(tool string) {
		if !r.mayRun(rec, tool) {
			tools = append(tools, rec.quote(tool))
		}
	}
	for _, turn := range append(slices.Clone(rec.Run.Earlier), rec.Run) {
		for _, step := range turn.Steps {
			asked := step.Caller != nil && slices.ContainsFunc(step.Caller.Calls, func(call run.Call) bool { return call.Tool == step.Tool })
			if (step.Kind == run.ToolCall || step.Kind == run.MemoryWrite) && !asked {
				need(cmp.Or(step.Tool, step.Name))
			}
		}
	}
	for _, step := range rec.Run.Steps[:at.Number-1] {
		if step.Kind == run.ModelCall && step.Error == nil && step.Output == nil && step.Calls == nil {
			return fmt.Sprintf("the trace lacks step %d's reply; `culprit steps` says how to record it", step.Number)
		}
		for _, call := range step.Calls {
			need(call.Tool)
		}
	}
	if tools = slices.Compact(slices.Sorted(slices.Values(tools))); len(tools) > 0 {
		return "the agent would run real tools before the fork, or of its own accord: " + askToAllow(tools...)
	}
	return ""
}

var plainName = regexp.MustCompile(`^\w[\w.:/-]*$`)

// askToAllow spells out a flag only where it is safe to paste: a name is a model's text, and could be a wildcard or a command.
func askToAllow(tools ...string) string {
	if slices.ContainsFunc(tools, func(tool string) bool { return !plainName.MatchString(tool) }) {
		return "name them in --allow-tool where that is safe; `culprit steps` lists them"
	}
	return fmt.Sprintf("give --allow-tool %s where that is safe", strings.Join(tools, ","))
}
