# The least that shows verdicts. For production, start from examples/collector.yaml.
receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:OTLP_HTTP:-localhost:4318}
        max_request_body_size: 67108864

processors:
  root_cause:

exporters:
  verdict:
    file:
      path: verdicts.jsonl
  # root_cause reads the prompts and answers in log records, and they end here.
  debug:

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [verdict]
    logs:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [debug]
