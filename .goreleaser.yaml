version: 2
project_name: culprit

before:
  hooks:
    - make _build/tools/builder
    - env dist.version={{ .Version }} _build/tools/builder --config builder-config.yaml --skip-compilation

builds:
  - id: culprit
    main: ./cmd/culprit
    binary: culprit
    <<: &static
      env: [CGO_ENABLED=0]
      flags: [-trimpath, -buildvcs=true]
      ldflags: [-s -w]
      targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
      mod_timestamp: "{{ .CommitTimestamp }}"
  - id: otelcol-culprit
    dir: _build/otelcol-culprit
    binary: otelcol-culprit
    <<: *static

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - docs
      - examples/collector.yaml
      - examples/**/*.yaml
      - examples/grafana/dashboard.json

release:
  draft: true
