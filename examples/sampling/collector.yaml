# Keeps every failed run, and a tenth of all other traces. See docs/sampling.md.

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
    mode: hold
    storage: file_storage
  tail_sampling:
    # A trace is kept as soon as a policy matches. Until then it waits.
    sampling_strategy: span-ingest
    # Longer than root_cause's max_age and late_window together, so that no trace is turned down before its verdict.
    decision_wait: 2h
    # This, and not the wait, bounds the memory: the oldest waiting trace makes room.
    num_traces: 5000
    decision_cache:
      sampled_cache_size: 100000
    policies:
      - name: failed runs
        type: string_attribute
        string_attribute:
          key: root_cause.outcome
          values: [failed]
      - name: a tenth of the rest
        type: probabilistic
        probabilistic:
          sampling_percentage: 10

exporters:
  otlp_http:
    endpoint: ${env:BACKEND_URL}
    sending_queue:
      storage: file_storage
      # tail_sampling drops what a full queue refuses.
      block_on_overflow: true
    retry_on_failure:
      max_elapsed_time: 0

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
      processors: [root_cause, tail_sampling]
      exporters: [otlp_http]
    # root_cause reads the prompts and answers in log records. Logs are not sampled.
    logs:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [otlp_http]
