package dialect

// genAI is OpenTelemetry's own conventions, current and earlier. Their events are read in events.go.
var genAI = dialect{
	roles: map[string]role{
		"chat": roleModel, "generate_content": roleModel, "text_completion": roleModel, "call_llm": roleModel,
		"execute_tool": roleTool, "retrieval": roleRetrieval, "agent_handoff": roleHandoff,
		"invoke_agent": roleAgent, "invoke_workflow": roleAgent,
		"embeddings": roleDetail, "create_agent": roleDetail, "create_memory_store": roleDetail, "delete_memory_store": roleDetail,
		"search_memory": roleMemoryRead, "create_memory": roleMemoryWrite, "update_memory": roleMemoryWrite,
		"upsert_memory": roleMemoryWrite, "delete_memory": roleMemoryWrite,
	},
	keys: keys{
		fieldKind:            {"gen_ai.operation.name"},
		fieldInput:           {"gen_ai.input.messages", "gen_ai.prompt"},
		fieldOutput:          {"gen_ai.output.messages", "gen_ai.completion", "gen_ai.output"},
		fieldInstructions:    {"gen_ai.system_instructions"},
		fieldTools:           {"gen_ai.tool.definitions"},
		fieldModel:           {"gen_ai.request.model", "gen_ai.response.model"},
		fieldResponseID:      {"gen_ai.response.id"},
		fieldFinish:          {"gen_ai.response.finish_reasons"},
		fieldInputTokens:     {"gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"},
		fieldOutputTokens:    {"gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"},
		fieldMaxTokens:       {"gen_ai.request.max_tokens"},
		fieldToolName:        {"gen_ai.tool.name"},
		fieldToolDescription: {"gen_ai.tool.description"},
		fieldCallID:          {"gen_ai.tool.call.id"},
		fieldArguments:       {"gen_ai.tool.call.arguments", "gen_ai.tool.args", "gen_ai.retrieval.query.text", "gen_ai.memory.query.text"},
		fieldResult:          {"gen_ai.tool.call.result", "gen_ai.memory.records"},
		fieldDocuments:       {"gen_ai.retrieval.documents"},
		fieldEntity:          {"gen_ai.data_source.id", "gen_ai.memory.store.id"},
		fieldAgent:           {"gen_ai.agent.name", "gen_ai.workflow.name"},
		fieldConversation:    {"gen_ai.conversation.id", "session.id"},
		fieldTask:            {"test.case.name"},
		fieldErrorType:       {"error.type"},
	},
	lists: map[string]list{"gen_ai.prompt.": listInput, "gen_ai.completion.": listOutput},
}
