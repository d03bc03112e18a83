package dialect

// agentFramework is Microsoft Agent Framework. Its keys are all GenAI's.
var agentFramework = dialect{
	scope: "agent_framework",
	hint:  "Microsoft Agent Framework: set ENABLE_SENSITIVE_DATA=true",
}
