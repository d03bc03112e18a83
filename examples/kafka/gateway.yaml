# A gateway: takes OTLP and writes it to Kafka, keyed by trace id. It keeps nothing, so run as many as you like.
#
#   KAFKA_BROKERS=kafka:9092 bin/otelcol-culprit --config examples/kafka/gateway.yaml
#
# Create the topic first. docs/scaling.md says how, and explains the choices.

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
  memory_limiter:
    check_interval: 1s
    limit_mib: 1024

exporters:
  kafka:
    brokers: ${env:KAFKA_BROKERS} # separated by commas
    traces:
      topic: ${env:KAFKA_TOPIC:-otlp_spans}
    partition_traces_by_id: true
    producer:
      # 65 MiB, which holds any request that the receiver takes. The topic's max.message.bytes must be the same.
      max_message_bytes: 68157440
      # A topic made on first use would have the broker's defaults: one partition, and messages of 1 MB.
      allow_auto_topic_creation: false
      required_acks: all
      compression: zstd
    # A sender is answered once Kafka has its spans. If Kafka does not take them, it is told to try again.
    sending_queue:
      enabled: false
    retry_on_failure:
      enabled: false

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [kafka]
