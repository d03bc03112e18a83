# Culprit in front of Tempo, with the metrics that dashboard.json shows. See docs/tempo.md.

receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:OTLP_GRPC:-localhost:4317}
        max_recv_msg_size_mib: 64
      http:
        endpoint: ${env:OTLP_HTTP:-localhost:4318}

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
    retry_on_failure:
      max_elapsed_time: 0
  prometheus:
    endpoint: localhost:8889

extensions:
  file_storage:
    directory: ${env:DATA_DIR:-culprit-data}
    create_directory: true

service:
  extensions: [file_storage]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [otlp_http/tempo, span_metrics/runs]
    metrics:
      receivers: [span_metrics/runs]
      exporters: [prometheus]
