package replay

import (
	"os"
	"slices"
	"strings"
)

// environment is the user's without Culprit's own keys, and says which run is being replayed.
func environment(rec *Recording) []string {
	const longestTask = 4 << 10
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "CULPRIT_") })
	task := strings.ReplaceAll(rec.Run.Task[:min(len(rec.Run.Task), longestTask)], "\x00", "")
	return append(env, "CULPRIT_TRACE_ID="+rec.Run.TraceID.String(), "CULPRIT_TASK="+task)
}

// pointAt also replaces the providers' keys, so that an agent which ignores the base URL fails instead of running unguarded.
func pointAt(env []string, address, modelPath string, sealed bool) []string {
	otlp, model, direct := "http://"+address, "http://"+address+modelPath, "127.0.0.1"
	env = slices.DeleteFunc(env, func(entry string) bool {
		return strings.HasPrefix(entry, "OTEL_EXPORTER_OTLP_") || strings.HasPrefix(entry, "ANTHROPIC_AUTH_TOKEN=")
	})
	if sealed {
		direct, env = address, append(env, "NODE_USE_ENV_PROXY=1")
		for _, name := range []string{"http_proxy", "https_proxy", "all_proxy"} {
			env = append(env, name+"="+otlp, strings.ToUpper(name)+"="+otlp)
		}
	}
	direct = strings.Join(slices.DeleteFunc([]string{os.Getenv("no_proxy"), os.Getenv("NO_PROXY"), direct}, func(s string) bool { return s == "" }), ",")
	return append(env,
		"OPENAI_BASE_URL="+model+"/v1", "OPENAI_API_BASE="+model+"/v1", "ANTHROPIC_BASE_URL="+model,
		"OPENAI_API_KEY=replay", "ANTHROPIC_API_KEY=replay", "no_proxy="+direct, "NO_PROXY="+direct,
		"OTEL_EXPORTER_OTLP_ENDPOINT="+otlp, "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf", "OTEL_EXPORTER_OTLP_INSECURE=true",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+otlp+"/v1/traces", "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT="+otlp+"/v1/logs",
		"OTEL_TRACES_SAMPLER=always_on", "OTEL_BSP_SCHEDULE_DELAY=100", "OTEL_BLRP_SCHEDULE_DELAY=100",
	)
}
