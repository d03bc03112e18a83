package dialect

// springAI is what Spring AI adds to the GenAI conventions. It keeps a model's messages out of spans.
var springAI = dialect{
	roles: map[string]role{"tool_call": roleTool},
	keys: keys{
		fieldKind:            {"spring.ai.kind"},
		fieldToolName:        {"spring.ai.tool.definition.name"},
		fieldToolDescription: {"spring.ai.tool.definition.description"},
		fieldToolSchema:      {"spring.ai.tool.definition.schema"},
		fieldArguments:       {"spring.ai.tool.call.arguments"},
		fieldResult:          {"spring.ai.tool.call.result"},
	},
	hint: "Spring AI: set spring.ai.tools.observations.include-content=true",
}
