# The least that shows verdicts. For production, start from examples/collector.yaml.
receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:OTLP_HTTP:-localhost:4318}

processors:
  root_cause:

exporters:
  verdict:
    file:
      path: verdicts.jsonl

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [verdict]
