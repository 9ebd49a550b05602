# Needs Go and micromamba. Every other tool is fetched into a cache, at the
# version that internal/testbed/tools pins.

GO_VERSION := $(shell sed -n 's/^go //p' go.mod)
ifeq ($(shell command -v go),)
$(error Go is missing: install $(GO_VERSION) or later from https://go.dev/dl)
endif

# Everything but the race tests is compiled as it is shipped, so that builds,
# linters and packages share one set of compiled dependencies. No program keeps
# its debug information, and compiling it takes time.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath -gcflags=all=-dwarf=false

FETCH := go run ./internal/devtools/fetch
# Go's test cache does not see which CLI a run used, and `make lint` runs vet.
# Many tests wait on a server, so more run at once than there are cores.
TEST := go test -vet=off -count=1 -parallel 4 -timeout 15m
# The packages whose tests depend on the CLI. CI has time to run only the cases
# of the slow ones on a second CLI.
QUICK_UNDER_CLI := ./internal/provider/times ./cmd/terraform-provider-asplanned
SLOW_UNDER_CLI := $(addprefix ./internal/,provider provider/manifest provider/schedule provider/bucketlifecycle adopt)

.PHONY: build quick test test-tofu demo bench compare lint docs dist

build: ## Build the programs into bin/
	go build -ldflags='-s -w' -o bin/ ./cmd/...

quick: ## Run the tests that need nothing but Go
	go test -short ./...

test: tools-test ## Run every test on Terraform, and a part on OpenTofu and on the oldest Terraform
	CGO_ENABLED=1 $(TEST) -race ./...
	ASPLANNED_TEST_CLI=tofu $(TEST) $(QUICK_UNDER_CLI)
	ASPLANNED_TEST_CLI=tofu $(TEST) -run '^TestCase' $(SLOW_UNDER_CLI)
	ASPLANNED_TEST_CLI=oldest $(TEST) -run '^TestCase' $(QUICK_UNDER_CLI) $(SLOW_UNDER_CLI)

test-tofu: tools-test ## Run every test of the provider and of adopt on OpenTofu
	ASPLANNED_TEST_CLI=tofu $(TEST) $(QUICK_UNDER_CLI) $(SLOW_UNDER_CLI)

demo: tools-demo ## Show the official providers' faults beside ours; SCENES picks some
	@go run ./internal/devtools/demo $(SCENES)

bench: tools-bench ## Measure speed beside the peers; BENCH picks benchmarks by pattern
	go test -vet=off -p 1 -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 90m ./...

compare: tools-compare ## Run the comparisons too heavy for `make test`; COMPARE picks some by pattern
	ASPLANNED_CORPUS='$(abspath $(CORPUS))' go test -vet=off -p 1 -tags compare -count=1 -v -timeout 90m -run '^TestCompare$(COMPARE)' ./...

lint: tools-lint tools-docs ## Check types, style, generated docs and go.mod
	go build ./...
	go vet -tags compare ./...
	"$$($(FETCH) lint golangci-lint)" run
	go run ./internal/devtools/docs -check
	go mod tidy -diff
	go -C tools mod tidy -diff

docs: tools-docs ## Generate the reference pages
	go run ./internal/devtools/docs

VERSION := $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' internal/release/release.go)

dist: tools-dist ## Build the release archives into dist/; TARGETS picks platforms, as in linux_amd64,darwin_arm64
	sed '$(if $(TARGETS),s/&targets \[.*/\&targets [$(TARGETS)]/)' .goreleaser.yaml | \
		ASPLANNED_VERSION=$(VERSION) "$$($(FETCH) dist goreleaser)" release --snapshot --clean --config -
	cp terraform-registry-manifest.json dist/terraform-provider-asplanned_$(VERSION)_manifest.json

tools-%:
	@$(FETCH) $*
