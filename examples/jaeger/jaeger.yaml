# Jaeger v2 with its traces in memory, for a trial: jaeger --config examples/jaeger/jaeger.yaml
# It takes OTLP on port 14318, which leaves the usual one to the Collector in front of it.

receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:JAEGER_OTLP:-localhost:14318}

exporters:
  jaeger_storage_exporter:
    trace_storage: traces

extensions:
  jaeger_storage:
    backends:
      traces:
        memory:
          max_traces: 100000
  jaeger_query:
    storage:
      traces: traces
    http:
      endpoint: ${env:JAEGER_UI:-localhost:16686}
    grpc:
      endpoint: ${env:JAEGER_QUERY_GRPC:-localhost:16685}

service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [jaeger_storage_exporter]
  telemetry:
    metrics:
      level: none # The Collector has the port.
