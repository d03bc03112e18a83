receivers:
  otlp:
    protocols:
      http:
        endpoint: localhost:4318
        max_request_body_size: 67108864

extensions:
  file_storage:
    directory: culprit-data
    create_directory: true
    fsync: true

processors:
  root_cause:
    storage: file_storage

connectors:
  # Runs by outcome and category. These labels have a few values each.
  span_metrics/runs:
    namespace: culprit.runs
    dimensions:
      - name: root_cause.outcome
      - name: root_cause.category
      - name: root_cause.revision
      - name: root_cause.previous_outcome
    <<: &count_only
      exclude_dimensions: [span.name, span.kind, status.code]
      histogram: {disable: true}
      resource_metrics_key_attributes: [service.name]
      # A new series is 0 for one flush. Prometheus must scrape more often than this to see the first run.
      metrics_flush_interval: 30s
      aggregation_cardinality_limit: 500
      series_expiration: 24h

  # Runs by problem. Problems have no bound but the limit, so they get a metric of their own to overflow.
  span_metrics/problems:
    namespace: culprit.problems
    dimensions:
      - name: root_cause.outcome
      - name: root_cause.category
      - name: root_cause.problem
    <<: *count_only

  # Your usual request metrics.
  span_metrics/requests:

exporters:
  prometheus:
    endpoint: localhost:8889

  verdict/alertmanager:
    alertmanager:
      endpoint: http://localhost:9093
      trace_url: http://localhost:16686/trace/{trace_id}
      resolve_after: 15m

  verdict/slack:
    slack:
      endpoint: ${env:SLACK_WEBHOOK_URL}
      trace_url: http://localhost:16686/trace/{trace_id}
      group_wait: 30s

  # root_cause reads the prompts and answers in log records, and they end here.
  debug:

service:
  extensions: [file_storage]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [root_cause]
      # Add your trace backend's exporter here.
      exporters: [span_metrics/runs, span_metrics/problems, verdict/alertmanager, verdict/slack]
    # Request metrics are taken before root_cause, so that a span that it adds is not counted as a request.
    traces/requests:
      receivers: [otlp]
      exporters: [span_metrics/requests]
    logs:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [debug]
    metrics:
      receivers: [span_metrics/runs, span_metrics/problems, span_metrics/requests]
      exporters: [prometheus]
