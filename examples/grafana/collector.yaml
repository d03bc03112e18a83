# Culprit in front of Tempo, with the metrics that dashboard.json shows. See docs/tempo.md.

receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:OTLP_GRPC:-localhost:4317}
        max_recv_msg_size_mib: 64
      http:
        endpoint: ${env:OTLP_HTTP:-localhost:4318}
        max_request_body_size: 67108864

processors:
  root_cause:
    storage: file_storage

connectors:
  span_metrics/runs:
    namespace: culprit.runs
    dimensions:
      - name: root_cause.outcome
      - name: root_cause.category
      - name: root_cause.revision
    exclude_dimensions: [span.name, span.kind, status.code]
    histogram: {disable: true}
    resource_metrics_key_attributes: [service.name]
    metrics_flush_interval: 30s
    aggregation_cardinality_limit: 500

exporters:
  otlp_http/tempo:
    endpoint: ${env:TEMPO_OTLP_URL}
    # headers: {X-Scope-OrgID: my-tenant}
    sending_queue:
      storage: file_storage
      # Refused instead, a batch would come again and be counted twice in the metrics.
      block_on_overflow: true
    retry_on_failure:
      max_elapsed_time: 0
  prometheus:
    endpoint: localhost:8889
  # Tempo takes no logs. root_cause reads the prompts and answers in them, and they end here.
  debug:

extensions:
  file_storage:
    directory: ${env:DATA_DIR:-culprit-data}
    create_directory: true
    fsync: true

service:
  extensions: [file_storage]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [otlp_http/tempo, span_metrics/runs]
    logs:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [debug]
    metrics:
      receivers: [span_metrics/runs]
      exporters: [prometheus]
