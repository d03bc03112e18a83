# A Collector that diagnoses agent runs and loses no span in a crash or a backend outage.
#
#   BACKEND_URL=http://jaeger:4318 bin/otelcol-culprit --config examples/collector.yaml
#
# docs/operations.md explains the choices.

receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:OTLP_GRPC:-localhost:4317}
        # Spans with prompts in them fill the default of 4 MiB quickly, and senders drop what is refused for size.
        max_recv_msg_size_mib: 64
      http:
        endpoint: ${env:OTLP_HTTP:-localhost:4318}
        max_request_body_size: 67108864

processors:
  # Go needs about twice the buffer. Past the limit, senders are told to try again.
  memory_limiter:
    check_interval: 1s
    limit_mib: 2048
  root_cause:
    storage: file_storage
    max_buffer_mib: 512
  # No batch processor after root_cause: it would take spans out of the journal, keep them only in memory,
  # and hide the exporter's errors.

exporters:
  otlp_http:
    endpoint: ${env:BACKEND_URL}
    sending_queue:
      storage: file_storage
      sizer: bytes
      queue_size: 4294967296
    retry_on_failure:
      max_elapsed_time: 0 # never give up
  verdict:
    file:
      path: ${env:DATA_DIR:-culprit-data}/verdicts.jsonl

extensions:
  file_storage:
    directory: ${env:DATA_DIR:-culprit-data}
    create_directory: true
    # Held spans survive the loss of the process either way. This makes them survive the loss of power too.
    fsync: true

service:
  extensions: [file_storage]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [memory_limiter, root_cause]
      exporters: [otlp_http, verdict]
    # Some instrumentations send prompts and answers as log records. root_cause reads them and passes them on.
    logs:
      receivers: [otlp]
      processors: [memory_limiter, root_cause]
      exporters: [otlp_http]
