version: "2"

run:
  tests: true
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        diagnosis:
          files:
            - "**/internal/run/*.go"
            - "**/internal/text/*.go"
            - "**/internal/secret/*.go"
            - "**/internal/payload/*.go"
            - "**/internal/flow/*.go"
            - "**/internal/cue/*.go"
            - "**/internal/schema/*.go"
            - "**/internal/claim/*.go"
            - "**/internal/detect/*.go"
            - "**/internal/rank/*.go"
            - "**/internal/fix/*.go"
            - "**/internal/diagnose/*.go"
            - "!$test"
          deny:
            - {pkg: go.opentelemetry.io, desc: "diagnosis reads a run, not spans"}
            - {pkg: net, desc: "diagnosis does no I/O"}
            - {pkg: database, desc: "diagnosis does no I/O"}
            - {pkg: github.com/culprit/culprit/internal/assemble, desc: "it lies above diagnosis"}
            - {pkg: github.com/culprit/culprit/internal/dialect, desc: "it lies above diagnosis"}
            - {pkg: github.com/culprit/culprit/internal/engine, desc: "it lies above diagnosis"}
            - {pkg: github.com/culprit/culprit/internal/offline, desc: "it lies above diagnosis"}
            - {pkg: github.com/culprit/culprit/internal/memory, desc: "it lies above diagnosis"}
            - {pkg: github.com/culprit/culprit/internal/llm, desc: "it lies above diagnosis"}
            - {pkg: github.com/culprit/culprit/internal/report, desc: "it lies above diagnosis"}
            - {pkg: github.com/culprit/culprit/internal/web, desc: "it lies above diagnosis"}
        internal:
          files: ["${config-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/culprit/culprit/processor, desc: "components wire internal packages, not the reverse"}
            - {pkg: github.com/culprit/culprit/exporter, desc: "components wire internal packages, not the reverse"}
            - {pkg: github.com/culprit/culprit/extension, desc: "components wire internal packages, not the reverse"}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/culprit/culprit]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
