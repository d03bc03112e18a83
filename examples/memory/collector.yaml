# A Collector that remembers fixes. Its API and pages are at http://localhost:4380.
# It keeps only verdicts: add your backend's exporter to both pipelines.
receivers:
  otlp:
    protocols:
      grpc: {endpoint: localhost:4317, max_recv_msg_size_mib: 64}
      http: {endpoint: localhost:4318, max_request_body_size: 67108864}

processors:
  root_cause:
    storage: file_storage
    memory: root_cause_memory
    mask: ['[\w.+-]+@[\w-]+\.[\w.-]+'] # Email addresses, besides the secrets that are always masked.

exporters:
  verdict:
    file: {path: verdicts.jsonl}
  debug:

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
    logs:
      receivers: [otlp]
      processors: [root_cause]
      exporters: [debug]
