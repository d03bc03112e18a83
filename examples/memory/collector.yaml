# A Collector that remembers fixes. Its API and pages are at http://localhost:4380.
receivers:
  otlp:
    protocols:
      grpc: {endpoint: localhost:4317}
      http: {endpoint: localhost:4318}

processors:
  root_cause:
    storage: file_storage
    memory: root_cause_memory
    mask: ['[\w.+-]+@[\w-]+\.[\w.-]+'] # Email addresses, besides the secrets that are always masked.

exporters:
  verdict:
    file: {path: verdicts.jsonl}
    sending_queue: {storage: file_storage}

extensions:
  file_storage: {directory: storage, create_directory: true}
  root_cause_memory:
    database: ${env:CULPRIT_DATABASE:-culprit.db} # Or a postgres:// URL, which several Collectors can share.

service:
  extensions: [file_storage, root_cause_memory]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [verdict]
