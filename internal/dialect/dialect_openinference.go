package dialect

// openInference is Arize's conventions.
var openInference = dialect{
	roles: map[string]role{
		"llm": roleModel, "tool": roleTool, "retriever": roleRetrieval, "agent": roleAgent, "chain": roleContainer,
		"reranker": roleDetail, "embedding": roleDetail, "guardrail": roleDetail, "evaluator": roleDetail, "prompt": roleDetail,
		"decision": roleDetail,
	},
	keys: keys{
		fieldKind:            {"openinference.span.kind"},
		fieldInput:           {"input.value"},
		fieldOutput:          {"output.value"},
		fieldParameters:      {"llm.invocation_parameters"},
		fieldModel:           {"llm.model_name", "llm.request.model_name"},
		fieldFinish:          {"llm.finish_reason"},
		fieldInputTokens:     {"llm.token_count.prompt"},
		fieldOutputTokens:    {"llm.token_count.completion"},
		fieldToolName:        {"tool.name"},
		fieldToolDescription: {"tool.description"},
		fieldToolSchema:      {"tool.parameters", "tool.json_schema"},
		fieldCallID:          {"tool.id"},
		fieldAgent:           {"agent.name", "graph.node.id"},
	},
	lists: map[string]list{
		"llm.input_messages.": listInput, "llm.output_messages.": listOutput,
		"llm.tools.": listTools, "retrieval.documents.": listDocuments,
		"evaluations.": listEvaluations, "trace.evaluations.": listEvaluations, "annotations.": listEvaluations, "trace.annotations.": listEvaluations,
	},
	hint: "OpenInference: unset the OPENINFERENCE_HIDE_* variables, and the hide options of TraceConfig",
}
