# Culprit in front of Jaeger. See docs/jaeger.md.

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
    mode: hold # or append
    storage: file_storage

exporters:
  otlp_http/jaeger:
    endpoint: http://${env:JAEGER_OTLP:-localhost:14318}
    sending_queue:
      storage: file_storage
    retry_on_failure:
      max_elapsed_time: 0
  # Jaeger takes no logs. root_cause reads the prompts and answers in them, and they end here.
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
      exporters: [otlp_http/jaeger]
    logs:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [debug]
