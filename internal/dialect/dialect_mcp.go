package dialect

// mcp is the conventions for the Model Context Protocol. The tool's own keys are GenAI's.
var mcp = dialect{
	roles:     map[string]role{"tools/call": roleTool},
	keys:      keys{fieldKind: {"mcp.method.name"}},
	hint:      "MCP: record gen_ai.tool.call.arguments and gen_ai.tool.call.result on tools/call spans",
	otherwise: roleDetail,
}
