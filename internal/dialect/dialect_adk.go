package dialect

import "strings"

// adk is Google's Agent Development Kit.
var adk = dialect{
	keys: keys{
		fieldInput:        {"gcp.vertex.agent.llm_request"},
		fieldOutput:       {"gcp.vertex.agent.llm_response"},
		fieldArguments:    {"gcp.vertex.agent.tool_call_args"},
		fieldResult:       {"gcp.vertex.agent.tool_response"},
		fieldConversation: {"gcp.vertex.agent.session_id"},
	},
	recognise: func(s Span) role {
		switch name := s.Span.Name(); {
		case name == "call_llm":
			return roleModel
		case name == "execute_tool (merged)": // a summary of parallel calls that have spans of their own
			return roleDetail
		case strings.HasPrefix(name, "execute_tool ") && s.Scope.Scope().Name() == adkScope:
			return roleTool
		}
		return roleNone
	},
	adjust: func(f *fields, s Span) {
		// ADK sets a span's attributes only once the call has succeeded.
		f.bare = s.Scope.Scope().Name() == adkScope && s.Span.Attributes().Len() == 0 && s.Span.DroppedAttributesCount() == 0
	},
	scope: adkScope,
	hint:  "Google ADK: leave ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS unset, or set it to true",
}

const adkScope = "gcp.vertex.agent"
