package dialect

// langfuse is the Langfuse SDK, which leaves a failed span's status unset.
var langfuse = dialect{
	roles: map[string]role{"generation": roleModel, "tool": roleTool, "retriever": roleRetrieval, "agent": roleAgent, "event": roleDetail, "span": roleContainer},
	keys: keys{
		fieldKind:          {"langfuse.observation.type"},
		fieldInput:         {"langfuse.observation.input"},
		fieldOutput:        {"langfuse.observation.output"},
		fieldModel:         {"langfuse.observation.model.name"},
		fieldParameters:    {"langfuse.observation.model.parameters"},
		fieldUsage:         {"langfuse.observation.usage_details"},
		fieldConversation:  {"langfuse.session.id"},
		fieldStatus:        {"langfuse.observation.level"},
		fieldStatusMessage: {"langfuse.observation.status_message"},
	},
	hint: "Langfuse: leave LANGFUSE_OBSERVE_DECORATOR_IO_CAPTURE_ENABLED on, pass input and output to each observation, and let its mask keep them",
}
