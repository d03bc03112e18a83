package dialect

// These have no keys of their own that matter, but each has its own way of switching content on.
var (
	agentFramework = dialect{scope: "agent_framework", hint: "Microsoft Agent Framework: set ENABLE_SENSITIVE_DATA=true"}
	semanticKernel = dialect{
		scope: "semantic_kernel",
		hint:  "Semantic Kernel: set SEMANTICKERNEL_EXPERIMENTAL_GENAI_ENABLE_OTEL_DIAGNOSTICS_SENSITIVE=true, and send its INFO logs too",
	}
	openLIT = dialect{scope: "openlit", hint: "OpenLIT: use openlit.init(capture_message_content=True)"}
	liteLLM = dialect{
		scope: "litellm",
		hint:  "LiteLLM: leave turn_off_message_logging off, and OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT unset",
	}
)
