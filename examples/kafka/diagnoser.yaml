# A diagnosing Collector: one member of the consumer group that reads what the gateways write.
# Each has an INSTANCE_ID and a DATA_DIR of its own, and keeps both through restarts.
#
#   KAFKA_BROKERS=kafka:9092 BACKEND_URL=http://jaeger:4318 INSTANCE_ID=diagnoser-0 \
#     bin/otelcol-culprit --config examples/kafka/diagnoser.yaml
#
# docs/scaling.md explains the choices.

receivers:
  kafka:
    brokers: ${env:KAFKA_BROKERS} # separated by commas
    traces:
      topics: ["${env:KAFKA_TOPIC:-otlp_spans}"]
    group_id: ${env:KAFKA_GROUP:-culprit}
    # A member that is back within session_timeout keeps its partitions, so its open runs stay whole.
    # The receiver would take an empty id for none. The default is an escaped reference, which stops start-up.
    group_instance_id: ${env:INSTANCE_ID:-["\x24\x7bunset:INSTANCE_ID\x7d"]}
    session_timeout: 2m
    initial_offset: earliest
    message_marking:
      # Commit a record only once its spans are in the journal or in the exporter's queue.
      after: true
      on_error: false
      # Skip a record that is not OTLP. It would stop its partition for good.
      on_permanent_error: true
    # When the pipeline pushes back, wait and leave the rest in Kafka. These keys all default to zero.
    error_backoff:
      enabled: true
      initial_interval: 250ms
      multiplier: 2
      max_interval: 2s
      max_elapsed_time: 0 # never give up

processors:
  memory_limiter:
    check_interval: 1s
    limit_mib: 2048
  root_cause:
    mode: hold
    storage: file_storage
    max_buffer_mib: 512

exporters:
  otlp_http:
    endpoint: ${env:BACKEND_URL}
    sending_queue:
      storage: file_storage
      # Small, because a backlog is safer in Kafka than on one disk. It must hold the largest record.
      sizer: bytes
      queue_size: 268435456
    retry_on_failure:
      max_elapsed_time: 0 # never give up
  verdict:
    file:
      path: ${env:DATA_DIR:-culprit-data}/verdicts.jsonl

extensions:
  file_storage:
    directory: ${env:DATA_DIR:-culprit-data}
    create_directory: true
    fsync: true

service:
  extensions: [file_storage]
  pipelines:
    traces:
      receivers: [kafka]
      processors: [memory_limiter, root_cause]
      exporters: [otlp_http, verdict]
