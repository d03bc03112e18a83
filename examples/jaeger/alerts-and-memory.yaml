# Adds alerts and the memory of fixes to collector.yaml. The Collector merges the two:
#
#   bin/otelcol-culprit --config examples/jaeger/collector.yaml --config examples/jaeger/alerts-and-memory.yaml

processors:
  root_cause:
    memory: root_cause_memory

exporters:
  verdict/alertmanager:
    alertmanager:
      endpoint: ${env:ALERTMANAGER_URL:-http://localhost:9093}
      trace_url: http://${env:JAEGER_UI:-localhost:16686}/trace/{trace_id}

extensions:
  root_cause_memory:
    database: ${env:DATA_DIR:-culprit-data}/culprit.db

service:
  extensions: [file_storage, root_cause_memory]
  pipelines:
    traces:
      exporters: [otlp_http/jaeger, verdict/alertmanager]
