# A Collector of your own with Culprit in it. See docs/install.md.
dist:
  name: otelcol-mine
  output_path: ./otelcol-mine

receivers:
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.165.0

processors:
  - gomod: github.com/culprit/culprit v0.1.0
    import: github.com/culprit/culprit/processor/rootcauseprocessor

exporters:
  - gomod: github.com/culprit/culprit v0.1.0
    import: github.com/culprit/culprit/exporter/verdictexporter
  - gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.165.0
  - gomod: go.opentelemetry.io/collector/exporter/debugexporter v0.165.0

extensions:
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage v0.165.0
