package fix

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// The mock's server returns "90m" as "1h30m0s", and a host in lower case with a dot at its end.
const respelt = `resource "mock_legacy_respelt" "a" {
  ttl = "90m" # agreed with ops
}
`

func TestOnlyAFlagOrAnAnswerWritesAnything(t *testing.T) {
	const refused = `resource "mock_usage_refused" "b" { usage = [] }` + "\n"
	m := newModule(t, "main.tf", respelt+refused)
	m.wrapped.Apply()
	clitest.ExpectText(t, m.fix(), `- ttl = "90m" # agreed with ops + ttl = "1h30m0s" # agreed with ops`,
		"Next: asplanned fix --approve mock_usage_refused.b --yes")
	m.expectFile("main.tf", respelt+refused)
	clitest.ExpectText(t, m.asplanned(1, "fix", "--yes", "--approve", "mock_usage_refused.c"), "names no resource")
	m.expectFile("main.tf", respelt+refused)

	m.fix("--yes")
	cured := strings.Replace(respelt, "90m", "1h30m0s", 1)
	m.expectFile("main.tf", cured+refused)
	m.fix("--approve", "mock_usage_refused.b")
	m.expectFile("main.tf", cured+strings.Replace(refused, "[]", `["sign"]`, 1))
	m.ExpectEmptyPlan()
}

func TestAPendingEditIsNeitherUndoneNorHidden(t *testing.T) {
	m := newModule(t, "main.tf", `
resource "mock_legacy_respelt" "a" {
  ttl  = "90m"
  host = "one.test."
}
resource "mock_legacy_respelt" "b" { host = "Two.test" }
resource "mock_legacy_respelt" "c" { host = "three.test." }
resource "mock_usage_refused" "d" { usage = ["verify"] }
`)
	m.wrapped.Apply()
	m.edit("main.tf", "one.test.", "other.test.")
	m.edit("main.tf", "Two.test", "TWO.test")
	m.edit("main.tf", "three.test.", "Three.test.")
	m.edit("main.tf", `usage = ["verify"]`, "")
	edited := m.read("main.tf")

	result := m.fix("--yes", "--approve", "mock_legacy_respelt.a", "--approve", "mock_legacy_respelt.b",
		"--approve", "mock_legacy_respelt.c", "--approve", "mock_usage_refused.d")
	clitest.ExpectText(t, result, "If it is an edit, an apply ends it", "The plan has 4 changes.")
	m.expectFile("main.tf", strings.Replace(edited, "90m", "1h30m0s", 1))
	m.expectFile("asplanned.hcl", "")
}

func TestAnEditThatAFailedUpdateHasOnlyStoredIsStillPending(t *testing.T) {
	const main = `
provider "mock" { store = "store" }
resource "mock_usage_refused" "a" { usage = ["verify", "encrypt"] }
`
	m := newModule(t, "main.tf", main, "store/.keep", "")
	m.Apply()
	// The legacy SDK leaves this behind: the state has the edit, and the server does not.
	stored := runtest.Must(filepath.Glob(filepath.Join(m.Dir, "store", "*.json")))[0]
	m.edit("store/"+filepath.Base(stored), `,"encrypt"`, "")
	clitest.ExpectText(t, m.fix("--approve", "mock_usage_refused.a"), "does not come back", "The plan has 1 change.")
	m.expectFile("main.tf", main)
}

func TestALiteralIsEditedWhereItStartsUnlessOthersUseIt(t *testing.T) {
	const main = `
variable "ttl" { default = "90m" }
locals {
  own    = "100m"
  shared = "110m"
}
resource "mock_legacy_respelt" "by_variable" { ttl = var.ttl }
resource "mock_legacy_respelt" "by_local" { ttl = local.own }
resource "mock_legacy_respelt" "sharing" { ttl = local.shared }
resource "terraform_data" "bystander" { input = local.shared }
module "each" {
  source   = "./each"
  for_each = { a = "130m", b = "2h0m0s" }
  ttl      = each.value
}
`
	m := newModule(t, "main.tf", main, "terraform.tfvars", `ttl = "95m"`,
		"each/main.tf", "variable \"ttl\" {}\n"+`resource "mock_legacy_respelt" "a" { ttl = var.ttl }`)
	m.Apply()
	m.fix("--yes")
	m.expectFile("main.tf", strings.NewReplacer("100m", "1h40m0s", "130m", "2h10m0s").Replace(main))
	m.expectFile("terraform.tfvars", `ttl = "1h35m0s"`)
	m.expectIn("asplanned.hcl", "# mock_legacy_respelt.sharing: The same value in another spelling.", "# Risk:",
		`equivalent = "duration"`)
	m.expectFile("asplanned.tf", "")
	m.wrapped.ExpectEmptyPlan()
}

func TestTimestampGivesWayToPlantimestampOnlyWhereItsSecondsDoNotCount(t *testing.T) {
	const main = `
locals {
  now    = timestamp() # once
  shared = timestamp()
  run    = timestamp()
}
resource "terraform_data" "yearly" { triggers_replace = "key-${formatdate("YYYY", local.now)}" }
resource "terraform_data" "late" { input = timecmp(timeadd(local.now, "1h"), "2020-01-01T00:00:00Z") > 0 }
resource "terraform_data" "due" { input = timecmp(timestamp(), var.due) > 0 }
resource "terraform_data" "always" { triggers_replace = formatdate("YYYYMMDDhhmmss", timestamp()) }
resource "terraform_data" "sharing" { input = formatdate("YYYY", local.shared) }
resource "terraform_data" "stamped" {
  input = local.shared
  lifecycle { ignore_changes = [input] }
}
resource "terraform_data" "dated" { input = formatdate("YYYY", local.run) }
resource "terraform_data" "logged" {
  provisioner "local-exec" { command = "echo ${local.run}" }
}
variable "due" { default = "2090-01-01T00:00:00Z" }
`
	m := newModule(t, "main.tf", main)
	m.Apply()
	m.Write("terraform.tfvars", `due = "2020-01-01T00:00:00Z"`)
	clitest.ExpectText(t, m.asplanned(0, "why"), "write plantimestamp() at main.tf:3")
	m.fix("--yes")
	m.expectFile("main.tf", main)
	clitest.ExpectText(t, m.fix("--approve", "terraform_data.yearly"), "--approve terraform_data.late --approve terraform_data.yearly")
	m.expectFile("main.tf", main)

	var flags []string
	for _, name := range []string{"yearly", "late", "due", "always", "sharing", "dated"} {
		flags = append(flags, "--approve", "terraform_data."+name)
	}
	// What has become due since the apply stays in the plan.
	clitest.ExpectText(t, m.fix(flags...), "The plan has 4 changes.")
	m.expectFile("main.tf", strings.NewReplacer("timestamp() #", "plantimestamp() #", "timestamp(), var", "plantimestamp(), var").Replace(main))
}

func TestAnEditThatDoesNotWorkIsTakenBackAndTheOthersStay(t *testing.T) {
	const main = `
variable "overridden" { default = "90m" }
variable "checked" {
  default = "100m"
  validation {
    condition     = !strcontains(var.checked, "h")
    error_message = "Give it in minutes."
  }
}
resource "mock_legacy_respelt" "a" { ttl = var.overridden }
resource "mock_legacy_respelt" "b" {
  ttl  = var.checked
  host = "b.test."
}
resource "mock_legacy_respelt" "c" { host = "C.test." }
`
	m := newModule(t, "main.tf", main)
	m.wrapped.Apply()
	result := m.fix("--yes", "--", clitest.CLI().Program, "plan", "-var=overridden=90m")
	clitest.ExpectText(t, result, "Taking back", "the plan then fails", "The plan is empty.")
	m.expectFile("main.tf", strings.Replace(main, "C.test.", "c.test.", 1))
	m.wrapped.ExpectEmptyPlan()
}

func TestNoSecretIsWrittenOrShown(t *testing.T) {
	const main = `
variable "secret" {
  sensitive = true
  default   = "Hunter2"
}
resource "mock_legacy_respelt" "a" { host = var.secret }
locals { b = { host = "beside.test.", ttl = "90m" } }
resource "mock_legacy_respelt" "b" {
  host = sensitive(local.b.host)
  ttl  = local.b.ttl
}
resource "mock_respelt" "c" {
  for_each = toset(["instancekey"])
  tags     = { mapkey = sensitive("Swordfish") }
}
`
	m := newModule(t, "main.tf", main)
	m.wrapped.Fail("apply", "-auto-approve")
	stored := strings.ToLower(m.read(findingsFile))
	m.expectIn(findingsFile, "mock_respelt.c")
	expectNo(t, stored, "hunter2", "swordfish", "beside", "mapkey", "instancekey", "90m")
	if info := runtest.Must(os.Stat(filepath.Join(m.Dir, findingsFile))); info.Mode().Perm()&0o077 != 0 {
		t.Errorf("others may read the findings: %v", info.Mode())
	}

	result := m.fix("--yes", "--approve", "mock_legacy_respelt.a")
	m.expectFile("main.tf", strings.Replace(main, "90m", "1h30m0s", 1))
	m.expectIn("asplanned.hcl", `mend "mock_respelt"`)
	expectNo(t, strings.ToLower(result.Output()+m.read("asplanned.hcl")), "hunter2", "swordfish", "beside")
}

func TestAUsersTextStaysText(t *testing.T) {
	m := newModule(t, "main.tf", `
locals { odd = "A\nroute \"time_*\" {}\n$${file(\"x\")} %%{ if } */ \u001b[2J" }
resource "mock_legacy_respelt" "mended" {
  for_each = toset([local.odd])
  host     = "x${local.odd}"
}
resource "mock_legacy_respelt" "edited" { host = "B $${file(\"x\")} %%{ if } \"\\ \n" }
`)
	m.wrapped.Apply()
	result := m.fix("--approve", "mock_legacy_respelt.mended", "--approve", "mock_legacy_respelt.edited")
	expectNo(t, result.Output()+m.read("asplanned.hcl"), "\x1b", "\nroute")
	m.expectIn("main.tf", `host = "b $${file(\"x\")} %%{ if } \"\\ \n."`)
	m.wrapped.ExpectEmptyPlan()
}

func TestTerragruntsCopyIsNotEditedAndEachUnitGetsItsOwnSettings(t *testing.T) {
	const unit, shared = `terraform { source = "../../modules/a" }`, "# for all units\n"
	const failing = `resource "mock_respelt" "b" { hosts = ["B"] }`
	m := newModule(t, "modules/a/main.tf", respelt+failing, "live/a/terragrunt.hcl", unit,
		"live/b/terragrunt.hcl", unit, "live/asplanned.hcl", shared, ".git/HEAD", "")
	m.Env = append(m.Env, "TG_NON_INTERACTIVE=true", "TG_TF_PATH="+clitest.CLI().Program)
	all := []string{"--", clitest.Tool(t, tools.Terragrunt), "run", "--all", "--log-disable", "--"}
	m.asplanned(1, append(append([]string{"run"}, all...), "apply")...)

	clitest.ExpectText(t, m.fix(append(append([]string{"--yes"}, all...), "plan")...),
		"mock_respelt.b in live/a: untainted", "mock_respelt.b in live/b: untainted", "The plan is empty.")
	m.expectFile("modules/a/main.tf", respelt+failing)
	m.expectFile("live/asplanned.hcl", shared)
	for _, dir := range []string{"live/a/", "live/b/"} {
		m.expectIn(dir+"asplanned.hcl", `equivalent = "duration"`, `equivalent = "case"`)
		m.expectIn(dir+"asplanned.tf", `variable "asplanned"`)
	}
	copies := runtest.Must(filepath.Glob(filepath.Join(m.Dir, "live/*/.terragrunt-cache/*/*/main.tf")))
	if len(copies) != 2 {
		t.Errorf("want two copies, got %v", copies)
	}
	for _, name := range copies {
		m.expectFile(name[len(m.Dir):], respelt+failing)
	}
}
