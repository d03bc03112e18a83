package dialect

// genkit is Google's Genkit.
var genkit = dialect{
	roles:     map[string]role{"model": roleModel, "tool": roleTool, "tool.v2": roleTool, "retriever": roleRetrieval, "flow": roleAgent},
	otherwise: roleDetail,
	keys: keys{
		fieldKind:   {"genkit:metadata:subtype"},
		fieldInput:  {"genkit:input"},
		fieldOutput: {"genkit:output"},
		fieldEntity: {"genkit:name"},
	},
	hint: "Genkit records content unless its exporter is set to strip it",
}
