# ocb compiles with these, so using them everywhere shares its build cache.
export CGO_ENABLED := 0
override GOFLAGS += -trimpath
export GOFLAGS

TOOLS := $(CURDIR)/_build/tools
MODULES := $(dir $(shell find . -name go.mod -not -path './_build/*' -not -path './internal/tools/*'))
TAGS := integration,soak,bench
SOURCES := go.mod go.sum $(shell find cmd exporter extension internal processor -type f -not -name '*_test.go' -not -path '*/testdata/*')

.PHONY: build demo test integration lint generate tidy clean

build: bin/culprit bin/otelcol-culprit

bin/culprit: $(SOURCES)
	go build -o $@ ./cmd/culprit

bin/otelcol-culprit: builder-config.yaml $(SOURCES) $(TOOLS)/builder
	$(TOOLS)/builder --config builder-config.yaml
	mkdir -p bin
	mv _build/otelcol-culprit/otelcol-culprit $@
	touch $@

demo: bin/otelcol-culprit
	@go -C examples/demo run .

.PHONY: demo-memory
demo-memory: bin/otelcol-culprit
	@go -C examples/demo run . -memory

# The race detector needs a C compiler, which a user may not have. CI sets RACE=1.
test: build
	$(if $(RACE),CGO_ENABLED=1 go test -race,go test) ./...
	go -C examples/demo test -count 1 ./...
	go -C examples/early-warning test -count 1 ./...

# Runs only the tests in files tagged integration. They find their servers on PATH and start them on loopback.
INTEGRATION_FILES = $(shell grep -rlE --include='*_test.go' --exclude-dir=browsertest '^//go:build.*\bintegration\b' cmd exporter extension internal processor)
INTEGRATION_TESTS = $(shell sed -n 's/^func \(Test[[:alnum:]_]*\).*/\1/p' $(INTEGRATION_FILES) </dev/null | paste -sd '|' -)
integration: build
	scripts/install-servers.sh
	PATH="$(CURDIR)/_build/servers:$$PATH" go test -tags integration -count 1 -timeout 20m \
		-run '^($(INTEGRATION_TESTS))$$' $(addprefix ./,$(sort $(dir $(INTEGRATION_FILES))))
	go -C internal/web/browsertest test -tags integration -count 1 .

.PHONY: soak
soak: bin/otelcol-culprit
	go test -tags soak -count 1 -timeout 0 -parallel 2 -v -run '^TestSoak$$' ./internal/e2e

# See docs/cost.md. bench-peer installs the one peer that is not in the Collector.
.PHONY: bench bench-peer
bench: build
	CORPUS="$(abspath $(CORPUS))" go -C internal/bench test -tags bench -timeout 20m $(BENCH_FLAGS)

bench-peer:
	python3 -m venv _build/agentdebugx
	_build/agentdebugx/bin/pip install --quiet agentdebugx==0.5.2

# BENCH_FLAGS=-slow adds PostgreSQL at a million runs.
.PHONY: bench-memory
bench-memory: bin/culprit
	go -C internal/memory test -tags bench -timeout 30m -run '^TestTimings$$' $(BENCH_FLAGS)

# CORPUS is a folder of labelled sets, or one with rootcause/ and claims/ in it. See docs/accuracy.md.
# No weights are fitted on testdata/python, so it is scored with the shipped ones.
.PHONY: eval eval-floors weights
SETS = $(or $(wildcard $(CORPUS)/rootcause $(CORPUS)/claims),$(CORPUS)) testdata/dialects
eval: bin/culprit
	bin/culprit eval $(if $(CORPUS),--cross-validate) $(SETS)
	bin/culprit eval testdata/python

eval-floors: bin/culprit
	$(if $(CORPUS),,$(error set CORPUS))
	bin/culprit eval --cross-validate --floors internal/eval/floors.yaml $(SETS)

weights: bin/culprit
	$(if $(CORPUS),,$(error set CORPUS))
	bin/culprit eval --fit --output internal/rank/weights.yaml $(SETS)

lint: $(TOOLS)/golangci-lint
	for module in $(MODULES); do (cd $$module && go vet -tags $(TAGS) ./... && $(TOOLS)/golangci-lint run --build-tags $(TAGS)) || exit; done

generate: $(TOOLS)/mdatagen
	PATH="$(TOOLS):$$PATH" go generate ./...

tidy:
	for module in $(MODULES); do go -C $$module mod tidy || exit; done

clean:
	rm -rf bin _build

$(TOOLS)/builder $(TOOLS)/mdatagen: internal/tools/go.mod
	go -C internal/tools build -o $@ go.opentelemetry.io/collector/cmd/$(@F)

$(TOOLS)/golangci-lint: internal/tools/lint/go.mod
	go -C internal/tools/lint build -o $@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

PYTHON_PROJECTS := $(dir $(shell find examples testdata -name pyproject.toml))
.PHONY: lint-python
lint-python: _build/python/bin/mypy
	for project in $(PYTHON_PROJECTS); do \
		(cd $$project && PATH="$(CURDIR)/_build/python/bin:$$PATH" && ruff check . && ruff format --check . && mypy .) || exit; \
	done

_build/python/bin/mypy:
	python3 -m venv _build/python
	_build/python/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0
