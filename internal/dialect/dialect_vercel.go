package dialect

// vercel is the Vercel AI SDK before it adopted the GenAI conventions.
var vercel = dialect{
	roles: map[string]role{
		"ai.generatetext.dogenerate": roleModel, "ai.streamtext.dostream": roleModel,
		"ai.generateobject.dogenerate": roleModel, "ai.streamobject.dostream": roleModel,
		"ai.generatetext": roleAgent, "ai.streamtext": roleAgent, "ai.generateobject": roleAgent, "ai.streamobject": roleAgent,
		"ai.toolcall": roleTool,
	},
	keys: keys{
		fieldKind:         {"ai.operationId"},
		fieldInput:        {"ai.prompt.messages", "ai.prompt"},
		fieldOutput:       {"ai.response.text", "ai.response.object"},
		fieldCalls:        {"ai.response.toolCalls"},
		fieldTools:        {"ai.prompt.tools"},
		fieldModel:        {"ai.model.id"},
		fieldResponseID:   {"ai.response.id"},
		fieldFinish:       {"ai.response.finishReason"},
		fieldInputTokens:  {"ai.usage.promptTokens", "ai.usage.inputTokens"},
		fieldOutputTokens: {"ai.usage.completionTokens", "ai.usage.outputTokens"},
		fieldToolName:     {"ai.toolCall.name"},
		fieldCallID:       {"ai.toolCall.id"},
		fieldArguments:    {"ai.toolCall.args"},
		fieldResult:       {"ai.toolCall.result"},
		fieldAgent:        {"ai.telemetry.functionId"},
	},
	hint: "Vercel AI SDK: leave recordInputs and recordOutputs on in its telemetry settings",
}
