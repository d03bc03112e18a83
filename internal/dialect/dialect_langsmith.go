package dialect

// langSmith is the LangSmith SDK. Its content is in gen_ai.prompt and gen_ai.completion, on tool spans too.
var langSmith = dialect{
	roles: map[string]role{"llm": roleModel, "tool": roleTool, "retriever": roleRetrieval, "parser": roleDetail},
	keys: keys{
		fieldKind:         {"langsmith.span.kind"},
		fieldEntity:       {"langsmith.trace.name"},
		fieldConversation: {"langsmith.metadata.thread_id", "langsmith.metadata.session_id"},
	},
	hint: "LangSmith: unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS",
}
