package dialect

// monocle is Monocle. Its kind key is too common to trust alone, and its content is in events with telling names.
var monocle = dialect{
	keys: keys{fieldEntity: {"entity.1.name"}},
	recognise: func(s Span) role {
		if s.Scope.Scope().Name() != "monocle_apptrace" && !hasFirstKey(s, "monocle_apptrace.version") {
			return roleNone
		}
		switch get(s.Span.Attributes(), "span.type") {
		case "inference", "inference.framework":
			return roleModel
		case "agentic.tool.invocation":
			return roleTool
		case "retrieval":
			return roleRetrieval
		case "agentic.invocation", "agentic.request", "agentic.turn":
			return roleAgent
		}
		return roleContainer
	},
	hint: "Monocle: keep its span events, which hold the content, and set MONOCLE_ISOLATE_SPANS=false so that a run is one trace",
}

func hasFirstKey(s Span, key string) bool {
	for first := range s.Span.Attributes().All() {
		return first == key
	}
	return false
}
