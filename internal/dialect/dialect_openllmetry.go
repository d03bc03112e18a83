package dialect

// openLLMetry is Traceloop's conventions.
var openLLMetry = dialect{
	roles: map[string]role{"workflow": roleAgent, "task": roleContainer, "agent": roleAgent, "tool": roleTool, "completion": roleModel},
	keys: keys{
		fieldKind:   {"traceloop.span.kind", "llm.request.type"},
		fieldInput:  {"traceloop.entity.input"},
		fieldOutput: {"traceloop.entity.output"},
		fieldFinish: {"llm.response.finish_reason", "llm.response.stop_reason"},
		fieldEntity: {"traceloop.entity.name"},
		fieldAgent:  {"traceloop.workflow.name"},
	},
	lists: map[string]list{"llm.request.functions.": listTools},
	hint:  "OpenLLMetry: set TRACELOOP_TRACE_CONTENT=true",
}
