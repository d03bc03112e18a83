package dialect

import "strings"

// mastra is what Mastra 1 adds to the GenAI conventions. A chat span has no reply: that is on the step around it.
var mastra = dialect{
	roles: map[string]role{"model_generation": roleContainer, "model_chunk": roleDetail, "processor_run": roleDetail, "client_tool_call": roleDetail},
	keys: keys{
		fieldInput:  {"mastra.agent_run.input"},
		fieldOutput: {"mastra.model_step.output", "mastra.agent_run.output"},
	},
	recognise: func(s Span) role {
		if strings.HasPrefix(s.Span.Name(), "agent_step") && get(s.Span.Attributes(), "mastra.span.type") == "model_step" {
			return roleModel
		}
		return roleNone
	},
	scope: "@mastra/",
	hint:  "Mastra: leave hideInput and hideOutput off in tracingOptions",
}
