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
        # Each layer lists all that it may import of ours, so a new package is out of reach until it is placed.
        model:
          list-mode: lax
          files: ["${config-path}/internal/{display,extensions,payload,recent,retry,run,secret,text,tracefile,verdict,wilson,yamlfile}/*.go", "!$test"]
          allow:
            - github.com/culprit/culprit/internal/display
            - github.com/culprit/culprit/internal/run
            - github.com/culprit/culprit/internal/secret
            - github.com/culprit/culprit/internal/text
          deny:
            - {pkg: github.com/culprit/culprit/, desc: "it lies in a higher layer; see CONTRIBUTING.md"}
        # A run in, a verdict out.
        diagnosis:
          list-mode: lax
          files: ["${config-path}/internal/{claim,cue,detect,diagnose,fix,flow,judge,rank,schema}/*.go", "!$test"]
          allow:
            - github.com/culprit/culprit/internal/claim
            - github.com/culprit/culprit/internal/cue
            - github.com/culprit/culprit/internal/detect
            - github.com/culprit/culprit/internal/diagnose
            - github.com/culprit/culprit/internal/display
            - github.com/culprit/culprit/internal/fix
            - github.com/culprit/culprit/internal/flow
            - github.com/culprit/culprit/internal/judge$
            - github.com/culprit/culprit/internal/payload
            - github.com/culprit/culprit/internal/rank$
            - github.com/culprit/culprit/internal/run
            - github.com/culprit/culprit/internal/schema
            - github.com/culprit/culprit/internal/secret
            - github.com/culprit/culprit/internal/text
            - github.com/culprit/culprit/internal/verdict
            - github.com/culprit/culprit/internal/yamlfile
          deny:
            - {pkg: github.com/culprit/culprit/, desc: "it lies in a higher layer; see CONTRIBUTING.md"}
            - {pkg: go.opentelemetry.io, desc: "diagnosis reads a run, not spans"}
            - {pkg: net, desc: "diagnosis does no I/O"}
            - {pkg: database, desc: "diagnosis does no I/O"}
        # Spans in, a run out.
        reading:
          list-mode: lax
          files: ["${config-path}/internal/{dialect}/*.go", "!$test"]
          allow:
            - github.com/culprit/culprit/internal/payload
            - github.com/culprit/culprit/internal/run
            - github.com/culprit/culprit/internal/text
            - github.com/culprit/culprit/internal/verdict
          deny:
            - {pkg: github.com/culprit/culprit/, desc: "it lies in a higher layer; see CONTRIBUTING.md"}
        # The memory, the judge and early warning are reached only through their small interfaces.
        gathering:
          list-mode: lax
          files: ["${config-path}/internal/{assemble,assemble/*,engine,offline}/*.go", "!$test"]
          allow:
            - github.com/culprit/culprit/internal/assemble
            - github.com/culprit/culprit/internal/detect
            - github.com/culprit/culprit/internal/diagnose
            - github.com/culprit/culprit/internal/dialect
            - github.com/culprit/culprit/internal/engine
            - github.com/culprit/culprit/internal/judge$
            - github.com/culprit/culprit/internal/landscape/warn
            - github.com/culprit/culprit/internal/memory/exchange
            - github.com/culprit/culprit/internal/rank$
            - github.com/culprit/culprit/internal/recent
            - github.com/culprit/culprit/internal/run
            - github.com/culprit/culprit/internal/secret
            - github.com/culprit/culprit/internal/tracefile
            - github.com/culprit/culprit/internal/verdict
          deny:
            - {pkg: github.com/culprit/culprit/, desc: "it lies in a higher layer; see CONTRIBUTING.md"}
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
