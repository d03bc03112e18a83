package collectortest

import (
	"fmt"
	"strings"
)

// Pipeline describes the usual test Collector: OTLP/HTTP in and out, for traces and logs, with no queue, retry or
// compression in the exporter, so that whatever the sink does reaches the processors. file_storage is always there.
type Pipeline struct {
	// Processors is the content of the processors section, unindented. Both pipelines use them in this order.
	Processors string
	// TracesOnly leaves out the logs pipeline, for processors that do not take logs.
	TracesOnly bool
	// Storage is further keys of file_storage, each followed by a comma.
	Storage string
}

// Config is the YAML of a Collector that exports to sink.
func (p Pipeline) Config(sink *Sink) string {
	var names []string
	for line := range strings.Lines(p.Processors) {
		if name, _, isKey := strings.Cut(line, ":"); isKey && !strings.HasPrefix(line, " ") {
			names = append(names, name)
		}
	}
	pipeline := fmt.Sprintf("{receivers: [otlp], processors: [%s], exporters: [otlp_http]}", strings.Join(names, ", "))
	config := fmt.Sprintf(`
receivers:
  otlp:
    protocols:
      http: {endpoint: "${env:OTLP_HTTP}", include_metadata: true, max_request_body_size: 268435456}
processors:
  %s
exporters:
  otlp_http:
    endpoint: %s
    compression: none
    timeout: 5m
    sending_queue: {enabled: false}
    retry_on_failure: {enabled: false}
extensions:
  file_storage: {%s directory: "${env:DIR}/storage", create_directory: true}
service:
  extensions: [file_storage]
  pipelines:
    traces: %s
`, strings.ReplaceAll(p.Processors, "\n", "\n  "), sink.URL, p.Storage, pipeline)
	if !p.TracesOnly {
		config += "    logs: " + pipeline + "\n"
	}
	return config
}
