package dialect

// strands is Strands Agents. Its content is in GenAI events.
var strands = dialect{
	keys: keys{
		fieldInstructions: {"system_prompt"},
		fieldToolSchema:   {"gen_ai.tool.json_schema"},
		fieldStatus:       {"gen_ai.tool.status", "tool.status"},
	},
	scope: "strands",
	hint:  "Strands: add gen_ai_tool_definitions to OTEL_SEMCONV_STABILITY_OPT_IN, and remove gen_ai_unredacted_attributes from it",
}
