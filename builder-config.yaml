# The manifest from which ocb builds bin/otelcol-culprit. Run ocb from the repository's root: `path` is relative to it.
dist:
  name: otelcol-culprit
  description: OpenTelemetry Collector with Culprit
  version: 0.1.0-dev
  output_path: ./_build/otelcol-culprit

receivers:
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/kafkareceiver v0.165.0

processors:
  - gomod: github.com/culprit/culprit v0.0.0
    import: github.com/culprit/culprit/processor/rootcauseprocessor
    path: .
  - gomod: go.opentelemetry.io/collector/processor/memorylimiterprocessor v0.165.0
  - gomod: go.opentelemetry.io/collector/processor/batchprocessor v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/processor/tailsamplingprocessor v0.165.0

exporters:
  - gomod: github.com/culprit/culprit v0.0.0
    import: github.com/culprit/culprit/exporter/verdictexporter
    path: .
  - gomod: go.opentelemetry.io/collector/exporter/otlpexporter v0.165.0
  - gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.165.0
  - gomod: go.opentelemetry.io/collector/exporter/debugexporter v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/fileexporter v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/prometheusexporter v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/kafkaexporter v0.165.0

connectors:
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/connector/spanmetricsconnector v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/connector/countconnector v0.165.0

extensions:
  - gomod: github.com/culprit/culprit v0.0.0
    import: github.com/culprit/culprit/extension/judgeextension
    path: .
  - gomod: github.com/culprit/culprit v0.0.0
    import: github.com/culprit/culprit/extension/memoryextension
    path: .
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/healthcheckextension v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/bearertokenauthextension v0.165.0

providers:
  - gomod: go.opentelemetry.io/collector/confmap/provider/envprovider v1.71.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/fileprovider v1.71.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/yamlprovider v1.71.0
