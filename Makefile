# `make help` lists the targets. `make quick` needs only Go. The others also need
# micromamba, which fetches each tool at the version that internal/testbed/tools
# pins, and the race detector needs a C compiler.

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
TEST_FLAGS := -vet=off -count=1 -parallel 4 -timeout 20m
TEST := go test $(TEST_FLAGS)
RACE_TEST := CGO_ENABLED=1 $(TEST) -race
# The comparison with hashicorp/aws-sdk-go-base is a module of its own.
ORACLE := internal/provider/awsconn/oracle

# The race detector compiles every dependency again. So `make test` uses it on the
# packages whose tests run concurrent code in their own process, unless they link a
# cloud SDK. Those that do are left to `make release-check`.
CONCURRENT := $(addprefix ./internal/,wire/plugin run run/shim run/record run/route \
	checker checker/client checker/engine checker/journal checker/search checker/target checker/triage)
RACED = $(shell go list -test -f '{{.ImportPath}} {{.Deps}}' $(CONCURRENT) | \
	awk 'sub(/\.test$$/, "", $$1) && !/aws-sdk-go|k8s.io\/client-go/ { print $$1 }')

# The packages whose tests depend on the CLI.
UNDER_CLI := ./cmd/terraform-provider-asplanned ./internal/provider/... ./internal/adopt/... ./internal/run/... ./internal/mend/layer
ONE_CASE := -run '^TestCaseStaggeredKeys$$' ./internal/provider/times

.PHONY: build help quick test race release-check vulncheck test-tofu fuzz demo bench compare lint tidy notices docs dist

build: ## Build the programs into bin/
	go build -ldflags='-s -w' -o bin/ ./cmd/...

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-14s %s\n", $$1, $$2 }' Makefile

quick: ## Run the tests that need nothing but Go
	go test -short ./...

test: tools-test race ## Run every test on Terraform, and one case each on OpenTofu and the oldest Terraform
	@$(TEST) $(filter-out $(RACED),$(shell go list ./...))
	ASPLANNED_TEST_CLI=tofu $(TEST) $(ONE_CASE)
	ASPLANNED_TEST_CLI=oldest $(TEST) $(ONE_CASE)

race: ## Run the part of `make test` that uses the race detector
	@$(RACE_TEST) $(RACED)

release-check: vulncheck test-tofu ## Run what `make test` leaves out: govulncheck, the further CLIs, packaging, the AWS oracle, more races
	ASPLANNED_TEST_CLI=oldest $(TEST) -run '^TestCase' $(UNDER_CLI)
	$(TEST) -tags release -run '^TestRelease' ./internal/e2e
	go -C $(ORACLE) test $(TEST_FLAGS) ./...
	@ASPLANNED_TEST_RACE_PROVIDER=1 $(RACE_TEST) $(filter-out $(RACED),$(shell go list $(CONCURRENT) ./internal/provider/... ./internal/adopt/...))

VULNDB := https://vuln.go.dev

vulncheck: ## Look for known vulnerabilities in what the programs call; VULNDB names the database
	@if found=$$(go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 -db '$(VULNDB)' ./cmd/... 2>&1); then echo "$$found"; \
	elif echo "$$found" | grep -qE 'fetching vulnerabilities|creating client: .*(dial|Head|Get|unrecognized)'; then \
		echo "$$found"; echo "NOT CHECKED: govulncheck cannot reach its database, $(VULNDB)."; \
	else echo "$$found"; exit 1; fi

test-tofu: tools-test ## Run every test of the provider and of adopt on OpenTofu
	ASPLANNED_TEST_CLI=tofu $(TEST) $(UNDER_CLI)

FUZZTIME := 30s

fuzz: ## Run each fuzz target for FUZZTIME (30s); FUZZ picks targets by pattern, and PACKAGES packages
	@go run ./internal/devtools/fuzz -time $(FUZZTIME) -match '$(FUZZ)' $(or $(PACKAGES),./...)

demo: tools-demo ## Show the official providers' faults beside ours; SCENES picks some
	@go run ./internal/devtools/demo $(SCENES)

bench: tools-bench ## Measure speed beside the peers; BENCH picks benchmarks by pattern
	ASPLANNED_CORPUS='$(abspath $(CORPUS))' go test -vet=off -p 1 -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 90m ./...

COMPARE_FLAGS := -vet=off -p 1 -tags compare -count=1 -v -timeout 4h -run '^TestCompare$(COMPARE)'

compare: tools-compare ## Run the comparisons too heavy for `make test`; COMPARE picks some by pattern
	ASPLANNED_CORPUS='$(abspath $(CORPUS))' go test $(COMPARE_FLAGS) ./...
	go -C $(ORACLE) test $(COMPARE_FLAGS) ./...

lint: tools-lint tools-docs ## Check types, style, generated docs and each go.mod
	go build ./...
	go vet -tags compare,release ./...
	"$$($(FETCH) lint golangci-lint)" run
	linter="$$($(FETCH) lint golangci-lint)" && cd $(ORACLE) && "$$linter" run
	go run ./internal/devtools/docs -check
	go mod tidy -diff
	go -C tools mod tidy -diff
	go -C $(ORACLE) mod tidy -diff

tidy: ## Tidy each go.mod; the oracle's follows the main one
	go mod tidy
	go -C tools mod tidy
	go -C $(ORACLE) mod tidy

notices: ## Collect the licence notices of what the programs link, after a change of dependencies
	go run ./internal/devtools/notices

docs: tools-docs ## Generate the reference pages
	go run ./internal/devtools/docs

VERSION := $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' internal/release/release.go)

dist: tools-dist ## Build the release archives into dist/; TARGETS picks platforms, as in linux_amd64,darwin_arm64
	sed '$(if $(TARGETS),s/&targets \[.*/\&targets [$(TARGETS)]/)' .goreleaser.yaml | \
		ASPLANNED_VERSION=$(VERSION) "$$($(FETCH) dist goreleaser)" release --snapshot --clean --config -
	cp terraform-registry-manifest.json dist/terraform-provider-asplanned_$(VERSION)_manifest.json
	cp internal/release/NOTICES.txt dist/terraform-provider-asplanned_$(VERSION)_NOTICES.txt

tools-%:
	@$(FETCH) $*
