receivers:
  otlp:
    protocols:
      http:
        endpoint: localhost:4318

processors:
  root_cause:
    memory: root_cause_memory
    warning_spans: true
    root_wait: 200ms # The default is 10s. This agent flushes its spans, and the example should not keep you waiting.

exporters:
  verdict:
    file: {path: verdicts.jsonl}
    filter: {warnings: true}

extensions:
  root_cause_memory:
    endpoint: localhost:4380
    landscapes:
      interval: 1s # The default is 30s.

service:
  extensions: [root_cause_memory]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [verdict]
