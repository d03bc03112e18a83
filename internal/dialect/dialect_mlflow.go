package dialect

// mlflow is MLflow Tracing, which writes every value as JSON.
var mlflow = dialect{
	roles: map[string]role{"llm": roleModel, "chat_model": roleModel, "tool": roleTool, "retriever": roleRetrieval, "agent": roleAgent, "parser": roleDetail},
	keys: keys{
		fieldKind:         {"mlflow.spanType"},
		fieldInput:        {"mlflow.spanInputs"},
		fieldOutput:       {"mlflow.spanOutputs"},
		fieldModel:        {"mlflow.llm.model"},
		fieldTools:        {"mlflow.chat.tools"},
		fieldUsage:        {"mlflow.chat.tokenUsage"},
		fieldConversation: {"mlflow.trace.session"},
	},
	hint: "MLflow records content unless a span processor masks it",
}
