receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:DEMO_ENDPOINT}

processors:
  root_cause:
    storage: file_storage
    root_wait: 200ms # The default, 10s, outlasts an SDK's batch delay. This agent sends each run at once.

exporters:
  verdict:
    webhook:
      endpoint: ${env:DEMO_WEBHOOK}

extensions:
  file_storage:
    directory: ${env:DEMO_DIR}

service:
  extensions: [file_storage]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [verdict]
  telemetry:
    logs: {level: warn}
    metrics: {level: none}
