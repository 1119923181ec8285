# Needs only Go and make. CONTRIBUTING.md says what each target is for.
GO ?= go
EXE := $(shell $(GO) env GOEXE)
FUZZTIME ?= 10s
export CGO_ENABLED = 0
# Gives the host's scan vector instructions. Modules are always built without it.
SIMD = GOEXPERIMENT=simd

.PHONY: build modules generate demo test lint fuzz bench eval conformance soak clean

build: modules
	$(SIMD) $(GO) build -trimpath -ldflags "-X main.commit=$$($(GO) run ./scripts/commit)" -o bin/cordon$(EXE) ./cmd/cordon

modules:
	$(GO) generate ./runtime/registry

# Rewrites the files that follow from the capabilities' descriptors and the policy's schema.
generate:
	$(GO) run ./scripts/generate
	$(GO) generate ./modules/internal/sigma/builtin

demo: build
	bin/cordon$(EXE) demo

# The end-to-end tests drive bin/cordon.
test: build
	$(GO) test -trimpath ./...
	$(SIMD) $(GO) test -trimpath ./hostfuncs/files/... ./modules/sdk/scan

# A cache that two checkouts share gives each the paths of the other, and then false findings.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint: modules
	golangci-lint run --build-tags conformance,soak ./...
	golangci-lint run --build-tags conformance,soak --config .golangci-new.yml ./...
	$(SIMD) golangci-lint run ./hostfuncs/files/match

fuzz: modules
	$(GO) run ./scripts/fuzz $(FUZZFLAGS) $(FUZZTIME)

bench: build
	CORDON_CONFORMANCE_DATA="$(abspath $(CORDON_CONFORMANCE_DATA))" $(GO) run ./scripts/bench $(SUITES)

# Scores the model behind an OpenAI-compatible endpoint. LM Studio's is the default.
eval: build
	$(GO) run ./scripts/eval -binary bin/cordon$(EXE) $(if $(URL),-url "$(URL)") -model "$(MODEL)" $(EVALFLAGS)

# Public test data stays outside the checkout. Without its folder, the checks that need it skip.
CORDON_CONFORMANCE_DATA ?= ../shared/data
conformance_packages = $(sort $(dir $(shell grep -rl --include '*_test.go' '^func TestConformance' .)))
conformance: build
	CORDON_CONFORMANCE_DATA="$(abspath $(CORDON_CONFORMANCE_DATA))" \
		$(GO) test -trimpath -tags conformance -run '^TestConformance' -count 1 -v -timeout 30m $(conformance_packages)

soak: build
	$(GO) test -trimpath -tags soak -run '^TestSoak' -count 1 -v -timeout 30m ./e2e

clean:
	rm -rf bin dist runtime/registry/builtin/*.json runtime/registry/builtin/*.zst runtime/registry/builtin/_plain

-include scripts/release.mk
