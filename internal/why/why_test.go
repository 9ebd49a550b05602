package why

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

const stack = `locals {
  built = timestamp()
}
variable "ttl" { default = "24h" }
variable "size" { default = 1 }
module "app" {
  source = "./app"
  labels = { team = "shop", built = local.built }
}
resource "terraform_data" "restart" {
  lifecycle { replace_triggered_by = [terraform_data.notice] }
}
resource "terraform_data" "notice" { input = "built ${module.app.built}" }
resource "mock_legacy_respelt" "role" { ttl = var.ttl }
resource "mock_thing_twin" "disk" {
  name = "disk"
  size = var.size
}
resource "mock_thing_twin" "new" {
  count = var.size - 1
  name  = "new"
}`

const app = `variable "labels" {}
resource "terraform_data" "release" { input = var.labels }
output "built" { value = terraform_data.release.output.built }`

func filesOf(dir string) (names []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			names = append(names, path+runtest.Must(entry.Info()).ModTime().String())
		}
		return nil
	})
	return names
}

func TestCaseManyChangesHaveFewCauses(t *testing.T) {
	t.Parallel()
	m := newModule(t, nil, "main.tf", stack, "app/main.tf", app)
	m.Apply()
	before := filesOf(m.Dir)
	clitest.ExpectText(t, m.asplanned(0, "why"), "4 changes have 2 causes",
		"1. timestamp() is new in every plan (3 changes, with 1 replacement)",
		"timestamp() (main.tf:2), through local.built and module.app.var.labels",
		`ttl = "24h0m0s" -> "24h"`, `Cure: write "24h0m0s" at main.tf:4`, `mend "mock_legacy_respelt" "ttl"`)
	if after := filesOf(m.Dir); !slices.Equal(before, after) {
		t.Errorf("why has changed the folder from %q to %q", before, after)
	}

	const (
		timestamp = "changing-input input[*] module.app.terraform_data.release " +
			">terraform_data.notice,terraform_data.restart"
		spelling = "respelt ttl mock_legacy_respelt.role"
		edit     = "other-value size mock_thing_twin.disk ?"
	)
	edited := m.asplanned(2, "why", "--fail-on-noise", "--format", "json", "--", clitest.CLI().Program, "plan",
		"-var=size=2", "-detailed-exitcode")
	expectDiagnoses(t, edited.Stdout, timestamp, spelling, edit)
	if intended := decode(t, edited.Stdout).Intended; len(intended) != 1 ||
		intended[0].Addresses[0] != "mock_thing_twin.new[0]" {
		t.Errorf("the new resource is intended: %+v", intended)
	}

	plan := m.savePlan("-var=size=2")
	expectDiagnoses(t, m.asplanned(0, "why", "--format", "json", "p.json").Stdout, timestamp, spelling, edit)
	page := m.asplanned(0, "why", "--format", "markdown", "p.json").Stdout
	open, folded, _ := strings.Cut(page, "<details>")
	if !strings.Contains(open, "terraform_data.restart") || !strings.Contains(open, "size = 1 -> 2") ||
		!strings.Contains(folded, "24h0m0s") {
		t.Errorf("only noise that replaces nothing is folded:\n%s", page)
	}

	// A saved plan has its own copy of the text. The JSON does not, and must not be read with another.
	m.Write("main.tf", strings.Replace(stack, `"notice"`, `"renamed"`, 1))
	expectDiagnoses(t, m.asplanned(0, "why", "--format", "json", "p").Stdout, timestamp, spelling, edit)
	alone := m.asplanned(0, "why", "p.json")
	clitest.ExpectText(t, alone, "module.app.terraform_data.release", "The value comes from local.built", "Not checked",
		"no line is named")
	expectNone(t, alone.Stdout, "main.tf", "timestamp() is new")
	expectDiagnoses(t, explainText(t, "json", plan), spelling,
		"untraced input[*] module.app.terraform_data.release >terraform_data.notice ?", edit)
}

func TestCaseADependsOnThatDefersADataSourceIsNamed(t *testing.T) {
	t.Parallel()
	m := newModule(t, nil, "main.tf", `variable "note" { default = "a" }
resource "terraform_data" "base" { input = var.note }
module "app" {
  source     = "./app"
  depends_on = [terraform_data.base]
}`, "app/main.tf", `
data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.tfstate" }
}
resource "terraform_data" "db" { triggers_replace = data.terraform_remote_state.net.outputs.zone }
resource "terraform_data" "user" { input = terraform_data.db.id }`,
		"net.tfstate", `{"version": 4, "outputs": {"zone": {"value": "a", "type": "string"}}}`)
	m.Apply()
	clitest.ExpectText(t, m.asplanned(0, "why", "--fail-on-noise"), "The plan is empty.")
	m.savePlan("-var=note=b")
	clitest.ExpectText(t, m.asplanned(0, "why", "p"), "4 changes have 2 causes",
		"waits for terraform_data.base, because of the depends_on of module.app (main.tf:5)")
	expectDiagnoses(t, m.asplanned(0, "why", "--format=json", "p.json").Stdout,
		"deferred-read triggers_replace module.app.terraform_data.db <module.app.data.terraform_remote_state.net "+
			">module.app.terraform_data.user",
		"other-value input terraform_data.base ?")
}

func TestCaseCanariesAreInNoFormat(t *testing.T) {
	t.Parallel()
	m := newModule(t, nil, "main.tf", mockWithStore+`
		variable "step" { default = 1 }
		variable "secrets" {
			default   = { canary-key = "canary-value" }
			sensitive = true
		}
		resource "mock_modal0" "each" {
			for_each = nonsensitive(toset(keys(var.secrets)))
			mode     = "upper"
			text     = var.secrets[each.key]
			tags     = var.secrets
			dynamic  = [var.secrets]
		}
		resource "mock_thing_twin" "a" {
			name   = "a"
			secret = "canary-${var.step}"
			text   = jsonencode({ for key, value in var.secrets : "${key}${var.step}" => value })
			zones  = slice(["a", "b", var.secrets["canary-key"]], var.step - 1, 3)
		}
		resource "terraform_data" "b" {
			for_each = { for key in nonsensitive(keys(var.secrets)) : "${key}-${var.step}" => key }
			input    = [{ for key, value in var.secrets : key => timestamp() }]
		}
		output "o" {
			value     = "canary-${var.step}"
			sensitive = true
		}`)
	program := clitest.CLI().Program
	verified := m.asplanned(2, "run", "--verify", "--report", "r.json", "--", program, "apply", "-auto-approve")
	_, ours, _ := strings.Cut(verified.Stderr, "asplanned found")
	all := ours + clitest.ReadFile(t, filepath.Join(m.Dir, "r.json"))
	m.savePlan("-var=step=2")
	for _, format := range Formats {
		all += m.asplanned(0, "why", "--format", format, "p.json").Output()
		all += m.asplanned(0, "why", "--format", format, "--", program, "plan", "-var=step=2").Output()
	}
	expectNone(t, all, "canary")
	if !strings.Contains(ours, "mock_modal0.each[(sensitive)]") ||
		!strings.Contains(all, "secret = (sensitive value)") {
		t.Errorf("the changes are not named:\n%s", all)
	}
}

func TestVerifyGivesBothCuresOfOnePathAndAllowsForASlowServer(t *testing.T) {
	t.Parallel()
	m := newModule(t, nil, "main.tf", mockWithStore+`
		resource "mock_modal0" "a" {
			mode  = "upper"
			items = ["a", "b"]
			text  = "abc"
		}
		resource "mock_modal0" "b" {
			mode  = "reverse"
			items = ["a", "b"]
		}
		resource "mock_modal0" "c" {
			mode = "upper"
			text = "abc"
			lifecycle { ignore_changes = [text] }
		}
		resource "mock_modal1" "slow" {
			mode = "lag"
			lag  = 3600
		}`)
	result := m.asplanned(2, "run", "--verify", "--report", "r.json", "--", clitest.CLI().Program, "apply",
		"-auto-approve")
	clitest.ExpectText(t, result, `equivalent = "case"`, `equivalent = "order"`, `write ["b", "a"] at main.tf:10`,
		"may only be slow")
	expectDiagnoses(t, clitest.ReadFile(t, filepath.Join(m.Dir, "r.json")),
		"respelt items mock_modal0.b", "respelt text mock_modal0.a", "missing  mock_modal1.slow ?")
	// The same cause has the same words.
	for _, output := range []string{result.Stderr, m.asplanned(0, "why").Stdout} {
		if want := "   mock_modal0.a (main.tf:6)\n     ~ text = \"ABC\" -> \"abc\"\n"; !strings.Contains(output, want) {
			t.Errorf("%q is not in\n%s", want, output)
		}
	}
}

func TestAStaleValueIsPrintedOnlyIfSomethingRefersToIt(t *testing.T) {
	t.Parallel()
	const source = `
		variable "input" {}
		resource "mock_legacy_changed" "a" { input = var.input }
		resource "terraform_data" "unrelated" {
			input      = var.input
			depends_on = [mock_legacy_changed.a]
			lifecycle {
				postcondition {
					condition     = self.output != "fail"
					error_message = "The user's own error."
				}
			}
		}`
	m := newModule(t, nil, "main.tf", source)
	apply := []string{"run", "--", clitest.CLI().Program, "apply", "-auto-approve"}
	m.Apply("-var=input=a")
	expectNone(t, m.asplanned(1, append(apply, "-var=input=fail")...).Stderr, "asplanned found")

	m.Write("consumer.tf", `resource "terraform_data" "consumer" { input = mock_legacy_changed.a.url }`)
	m.Apply("-var=input=fail-no-more", "-target=mock_legacy_changed.a")
	m.Apply("-var=input=fail-no-more")
	clitest.ExpectText(t, m.asplanned(0, append(apply, "-var=input=b")...),
		"A computed value was planned as known, and then changed", "It reaches terraform_data.consumer", "plan_unknown")
}

func TestARotationThatIsDueIsNoFault(t *testing.T) {
	t.Parallel()
	m := newModule(t, []tools.Tool{tools.TimeProvider}, "main.tf", `
		variable "minutes" { default = 52560000 }
		resource "time_rotating" "key" {
			rfc3339          = "2025-06-20T12:43:13Z"
			rotation_minutes = var.minutes
		}
		resource "terraform_data" "user" {
			lifecycle { replace_triggered_by = [time_rotating.key] }
		}`)
	verify := []string{"run", "--verify", "--report", "r.json", "--", clitest.CLI().Program, "apply", "-auto-approve",
		"-var=minutes=60"}
	m.Apply()
	due := m.asplanned(2, verify...)
	clitest.ExpectText(t, due, "A rotation or a renewal is due", "The rotation will not fire replace_triggered_by")
	expectNone(t, due.Stderr, "bug", "tracker")
	clitest.ExpectText(t, m.asplanned(2, verify...), "The object has expired as soon as it is created",
		`route "time_rotating" {}`)
}

func TestWhatIsNoPlanFailsWithItsReason(t *testing.T) {
	t.Parallel()
	m := newModule(t, nil, "main.tf", `variable "needed" {}`+"\n"+`resource "terraform_data" "a" {}`, "empty/note.txt",
		"")
	program := clitest.CLI().Program
	for phrase, args := range map[string][]string{
		"No value for required variable": {},
		"is not a plan, and was not":     {"--", program, "apply", "-auto-approve", "-var=needed=1"},
		"made no plan":                   {"--", program, "validate"},
		"there is no file nothing":       {"nothing"},
		"main.tf: line 1 is not valid":   {"main.tf"},
		"put -- before a command":        {program, "plan"},
		"the formats are":                {"--format=xml"},
	} {
		clitest.ExpectText(t, m.asplanned(1, append([]string{"why"}, args...)...), phrase)
	}
	m.ExpectPlan(map[string]string{"terraform_data.a": "create"}, "-var=needed=1")
}

func TestCaseARealChangeIsNotFoldedWithItsResourcesNoise(t *testing.T) {
	t.Parallel()
	m := newModule(t, nil, "main.tf", `
		variable "image" { default = "a" }
		resource "terraform_data" "image" { triggers_replace = var.image }
		resource "terraform_data" "server" { input = { image = terraform_data.image.id, at = timestamp() } }
		resource "terraform_data" "note" { input = timestamp() }`)
	m.Apply()
	m.savePlan("-var=image=b")
	page := m.asplanned(0, "why", "--format=markdown", "p.json").Stdout
	open, _, _ := strings.Cut(page, "<details>")
	if !strings.Contains(open, "terraform_data.server") || strings.Contains(open, "terraform_data.note") {
		t.Errorf("the server gets a new image, and the note only a new time:\n%s", page)
	}
}

func TestEachUnitOfTerragruntIsExplained(t *testing.T) {
	t.Parallel()
	m := newModule(t, nil, "main.tf", "", "module/main.tf", `resource "terraform_data" "a" { input = uuid() }`,
		"live/terragrunt.hcl", `terraform { source = "../module" }`)
	terragrunt := []string{
		clitest.Tool(t, tools.Terragrunt), "run", "--all", "--non-interactive", "--working-dir", "live",
		"--tf-path", clitest.Tool(t, clitest.CLI()),
	}
	runtest.Must(m.RunProgram(t.Context(), append(terragrunt, "apply")...))
	clitest.ExpectText(t, m.asplanned(0, slices.Concat([]string{"why", "--"}, terragrunt, []string{"plan"})...),
		"uuid() is new in every plan", "terraform_data.a (main.tf:1) in live")
}
