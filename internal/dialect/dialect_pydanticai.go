package dialect

// pydanticAI is what Pydantic AI adds to the GenAI conventions, and the keys of its older releases.
var pydanticAI = dialect{
	keys: keys{
		fieldOutput:     {"final_result"},
		fieldTranscript: {"events"},
		fieldTools:      {"model_request_parameters"},
		fieldArguments:  {"tool_arguments"},
		fieldResult:     {"tool_response"},
		fieldAgent:      {"agent_name"},
	},
	scope: "pydantic-ai",
	hint:  "Pydantic AI: use InstrumentationSettings(include_content=True)",
}
