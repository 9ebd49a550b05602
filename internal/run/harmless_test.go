package run

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
	"terraform.local/asplanned/internal/testbed/vault"
)

const mockWithStore = `provider "mock" { store = "." }` + "\n"

// takeCalls returns the calls that the mock has logged, in an order that does not depend on timing, and empties the log.
func (m reportedModule) takeCalls() []string {
	m.t.Helper()
	calls := strings.Split(clitest.ReadFile(m.t, m.calls), "\n")
	must(m.t, os.Remove(m.calls))
	slices.Sort(calls)
	return calls
}

func TestCaseAProviderGetsNoCallThatTheCLIDidNotMake(t *testing.T) {
	m := newReportedModule(t, mockWithStore+`
		variable "text" {}
		resource "mock_modal0" "respelt" {
			mode = "upper"
			text = var.text
		}
		resource "mock_modal1" "lagging" {
			mode = "lag"
			lag  = 0
		}
		resource "mock_legacy_changed" "stale" { input = var.text }
		resource "mock_thing_twin" "replaced" { name = var.text }`)
	lifecycle := func(in *clitest.Module) (calls [][]string) {
		for _, line := range []string{"apply -auto-approve -var text=a", "plan -var text=b -out p", "apply p", "destroy -auto-approve -var text=b"} {
			in.Run(strings.Fields(line)...)
			calls = append(calls, m.takeCalls())
		}
		return calls
	}
	plain, wrapped := lifecycle(m.plain), lifecycle(m.Module)
	for step := range plain {
		left := plain[step]
		for _, call := range wrapped[step] {
			i := slices.Index(left, call)
			if i < 0 {
				t.Fatalf("in step %d, the plain CLI did not make %q:\n%q\n%q", step, call, plain[step], wrapped[step])
			}
			left = slices.Delete(slices.Clone(left), i, i+1)
		}
		// A question whose answer cannot have changed may be spared, but never a call about an object.
		if i := slices.IndexFunc(left, func(call string) bool { return !strings.HasPrefix(call, "Get") && !strings.HasPrefix(call, "Validate") }); i >= 0 {
			t.Errorf("in step %d, the provider did not get %q", step, left[i])
		}
	}
}

func TestARefreshThatWouldCrashOrphansNoCreate(t *testing.T) {
	m := newReportedModule(t, mockWithStore+`
		resource "mock_modal0" "first" {}
		resource "mock_modal0" "odd" {
			mode = "crash"
			text = mock_modal0.first.id
		}
		resource "mock_modal1" "database" {
			sleep = 1
			text  = mock_modal0.first.id
		}`)
	result := m.Apply()
	clitest.ExpectText(t, result, "3 added")
	expectNothingOfOurs(t, result)
}

func TestASlowServerGetsNoWarningAndCostsNoWait(t *testing.T) {
	m := newReportedModule(t, mockWithStore+`
		resource "mock_modal0" "a" {
			count = 20
			mode  = "lag"
			lag   = 3600
		}`)
	expectNothingOfOurs(t, m.Apply())
	if calls := m.takeCalls(); slices.Contains(calls, "ReadResource mock_modal0") {
		t.Errorf("an object was read: %q", calls)
	}
}

func TestVaultsTokensAreNeitherSpentNorRenewed(t *testing.T) {
	server := vault.New(t)
	const policies = 10
	// A create takes two requests, and the provider looks its token up once in each of two phases.
	token := fmt.Sprintf(`{"id": "limited", "num_uses": %d}`, 2*policies+8)
	must(t, server.Request(t.Context(), "POST", "auth/token/create", token))
	m := newReportedModule(t, fmt.Sprintf(`
		provider "vault" {
			address          = %q
			token            = "limited"
			skip_child_token = true
		}
		resource "vault_policy" "p" {
			count  = %d
			name   = "team-${count.index}"
			policy = "path \"a\" { capabilities = [\"read\"] }"
		}`, server.URL, policies), tools.VaultProvider)
	clitest.ExpectText(t, m.Apply(), fmt.Sprint(policies, " added"))

	audit := filepath.Join(t.TempDir(), "audit.log")
	must(t, server.Request(t.Context(), "POST", "sys/audit/file", fmt.Sprintf(`{"type": "file", "options": {"file_path": %q}}`, audit)))
	m.Write("main.tf", `provider "vault" {`+"\n"+server.Arguments()+`
		}
		resource "vault_token" "ci" {
			policies        = ["default"]
			renewable       = true
			ttl             = "10m"
			renew_min_lease = 3600
			renew_increment = 1800
		}`)
	renewals := func(in *clitest.Module) int {
		must(t, os.Remove(filepath.Join(m.Dir, cli.StateFile)))
		before := strings.Count(clitest.ReadFile(t, audit), `"auth/token/renew`)
		in.Apply()
		return strings.Count(clitest.ReadFile(t, audit), `"auth/token/renew`) - before
	}
	if plain, wrapped := renewals(m.plain), renewals(m.Module); plain == 0 || wrapped != plain {
		t.Errorf("the audit log has %d entries for renewals, and %d with the plain CLI", wrapped, plain)
	}
}
