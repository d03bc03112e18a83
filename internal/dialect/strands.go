package dialect

// strands is Strands Agents. Its content is in GenAI events.
var strands = dialect{
	keys: keys{
		fieldInstructions: {"system_prompt"},
		fieldToolSchema:   {"gen_ai.tool.json_schema"},
		fieldStatus:       {"gen_ai.tool.status", "tool.status"},
	},
}
