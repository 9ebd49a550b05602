package run

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

const isEmpty, isNotEmpty = "the next plan is empty", "the next plan is not empty"

func TestCaseVerifyNamesTwelveFaultyTypesBesideASlowCreate(t *testing.T) {
	configuration := `resource "mock_modal12" "slow" { sleep = 1 }` + "\n"
	var want []string
	for i := range 12 {
		configuration += fmt.Sprintf("resource \"mock_modal%d\" \"a\" {\n mode = \"upper\"\n text = \"abc\"\n}\n", i)
		want = append(want, fmt.Sprintf("mock_modal%d converge respelt text +", i))
	}
	m := newReportedModule(t, mockWithStore+configuration)
	for range 2 {
		expect(t, m.verify("apply", "-auto-approve"), 2, isNotEmpty, "mock_modal0.a", "mock_modal11.a")
		m.expectReport(want...)
		if document := m.report(); len(document.NotChecked) > 0 || !document.Diagnoses[0].Certain {
			t.Errorf("the report is %+v", document)
		}
	}
	m.expectNothingLeft()
}

func TestVerifyChecksARotationBesideASlowCreate(t *testing.T) {
	m := newReportedModule(t, `
		resource "time_sleep" "wait" { create_duration = "1s" }
		resource "time_rotating" "key" {
			rfc3339          = "2021-06-20T12:43:13Z"
			rotation_minutes = 7
		}`, tools.TimeProvider)
	expect(t, m.verify("apply", "-auto-approve"), 2, "time_rotating.key", `route "time_rotating" {}`)
}

// asked is empty after an apply only if the next plan is asked for in the same way.
const asked = mockWithStore + `
	variable "text" {
		type      = object({ lines = set(string) })
		sensitive = true
	}
	resource "mock_modal0" "wanted" {
		for_each = toset(["a \"b\""])
		text     = "${terraform.workspace} ${join(",", var.text.lines)}"
	}
	resource "mock_modal1" "other" {}`

const askedVariable, askedTarget = `-var=text={lines=["$${x}", "y\nz"]}`, `-target=mock_modal0.wanted["a \"b\""]`

func TestCaseVerifyRepeatsTheFlagsOfADirectApply(t *testing.T) {
	m := newReportedModule(t, asked)
	expect(t, m.verify("apply", "-auto-approve", askedVariable, askedTarget, "-state=elsewhere.tfstate"), 0, isEmpty)
	expect(t, m.verify("apply", "-auto-approve", askedVariable), 0, isEmpty)
	expect(t, m.verify("apply", "-auto-approve", askedVariable, "-replace=mock_modal1.other"), 0, "1 destroyed", isEmpty)
	m.plain.Env = append(m.plain.Env, `TF_CLI_ARGS_destroy=-auto-approve -var 'text={lines=[]}'`, "TF_CLI_ARGS_plan=-refresh-only")
	expect(t, m.verify("destroy"), 0, "2 destroyed", isEmpty)
}

func TestCaseVerifyTakesModeVariablesTargetsAndWorkspaceFromASavedPlan(t *testing.T) {
	m := newReportedModule(t, asked)
	m.plain.Run("workspace", "new", "staging")
	for _, flags := range [][]string{{askedTarget}, {"-refresh-only"}, {"-destroy"}} {
		m.plain.Run(append([]string{"plan", "-out=p", askedVariable}, flags...)...)
		expect(t, m.verify("apply", "p"), 0, isEmpty)
	}
	m.expectReport()
}

func TestVerifyLooksAtTheObjectsAlsoAfterAnApplyWithoutARefresh(t *testing.T) {
	m := newReportedModule(t, mockWithStore+`
		resource "mock_modal0" "a" {
			mode = "upper"
			text = "a"
		}`)
	expect(t, m.verify("apply", "-auto-approve", "-refresh=false"), 2, isNotEmpty)
	m.Write("asplanned.hcl", `mend "mock_modal0" "text" { equivalent = "case" }`)
	expect(t, m.verify("apply", "-auto-approve"), 0, isEmpty)
}

func TestVerifySaysWhyThereIsNoNextPlan(t *testing.T) {
	m := newReportedModule(t, mockWithStore+`
		resource "mock_modal0" "a" { mode = "crash" }`)
	expect(t, m.verify("plan"), 1, "the command applied nothing")
	expect(t, m.verify("apply", "-auto-approve"), 1, "1 added", "the next plan could not be made", "Plugin did not respond")
	if left := m.report().NotChecked; !strings.Contains(strings.Join(left, " "), "could not be made") {
		t.Errorf("the report's not_checked is %q", left)
	}
}

func TestVerifyNeedsAnEphemeralVariableAgain(t *testing.T) {
	m := newReportedModule(t, `
		variable "label" { ephemeral = true }
		provider "mock" { store = var.label }
		resource "mock_modal0" "a" {}`)
	m.plain.Run("plan", "-out=p", "-var=label=.")
	expect(t, m.verify("apply", "-var=label=.", "p"), 0, isEmpty)

	// A variable that is typed in is not seen.
	cmd := m.Command(t.Context(), "apply", "-auto-approve", "-input=true")
	cmd.Args, cmd.Stdin = append([]string{cmd.Args[0], "run", "--verify"}, cmd.Args[2:]...), strings.NewReader(".\n")
	cmd.Env = append(cmd.Env, "TF_INPUT=1")
	expect(t, finish(t, cmd), 1, "the next plan could not be made", `"label"`)
}

func TestVerifyChecksEachUnitOfTerragrunt(t *testing.T) {
	m := newReportedModule(t, "")
	m.Write("module/main.tf", mockWithStore+`
		variable "mode" {}
		resource "mock_modal0" "a" {
			mode = var.mode
			text = "abc"
		}`)
	for unit, mode := range map[string]string{"healthy": "none", "faulty": "upper"} {
		m.Write(filepath.Join("live", unit, "terragrunt.hcl"), fmt.Sprintf("terraform { source = \"../../module\" }\ninputs = { mode = %q }\n", mode))
	}
	result := runCommand(t, m.plain, "--verify", "--report", m.reportFile, "--", clitest.Tool(t, tools.Terragrunt),
		"run", "--all", "--non-interactive", "--working-dir", "live", "--tf-path", clitest.Tool(t, clitest.CLI()), "apply")
	expect(t, result, 2, "the next plan of live/healthy is empty", "the next plan of live/faulty is not empty", "mock_modal0.a")
	m.expectReport("mock_modal0 converge respelt text +")
	m.expectNothingLeft()
}

func TestVerifyTakesNoTargetOrModeFromTheApplyOfASavedPlan(t *testing.T) {
	m := newReportedModule(t, `
		resource "terraform_data" "steady" {}
		resource "terraform_data" "restless" { input = uuid() }`)
	for _, ignored := range []string{"-target=terraform_data.steady", "-refresh-only"} {
		m.plain.Run("plan", "-out=p")
		expect(t, m.verify("apply", ignored, "p"), 2, isNotEmpty)
	}
}

func TestVerifyDoesNotReadAStreamOfVariablesAgain(t *testing.T) {
	m := newReportedModule(t, `
		variable "text" { default = "default" }
		resource "terraform_data" "a" { input = var.text }`)
	cmd := m.Command(t.Context(), "apply", "-auto-approve", "-var-file=/dev/stdin")
	cmd.Args = append([]string{cmd.Args[0], "run", "--verify"}, cmd.Args[2:]...)
	cmd.Stdin = strings.NewReader(`text = "given"`)
	expect(t, finish(t, cmd), 1, "1 added", "-var-file=/dev/stdin cannot be read a second time")
}

func TestVerifyDoesNotTrustTheExitCodeOfAScript(t *testing.T) {
	m := newReportedModule(t, `resource "terraform_data" "a" {}`)
	program := clitest.Tool(t, clitest.CLI())
	script := filepath.Join(t.TempDir(), filepath.Base(program))
	writeFile(t, script, fmt.Sprintf("#!/bin/sh\n%q \"$@\" | cat\n", program))
	expect(t, runCommand(t, m.plain, "--verify", "--", script, "apply", "-auto-approve"), 0, isEmpty)

	m.Write("restless.tf", `resource "terraform_data" "b" { input = uuid() }`)
	expect(t, runCommand(t, m.plain, "--verify", "--", script, "apply", "-auto-approve"), 1, "hides the CLI's exit code")
}

func TestVerifyKeepsTheDefaultsWithWhichASavedPlanWasMade(t *testing.T) {
	m := newReportedModule(t, `
		variable "text" { default = "first" }
		variable "unset" { default = null }
		variable "keyword" { default = { "for" = [1, null, {}], gone = null } }
		variable "given" { default = "default" }
		output "all" { value = [var.text, var.unset, var.keyword, var.given] }`)
	m.Write("override.tf", `variable "text" { default = "overridden" }`)
	// OpenTofu would apply with values that are there at the start, so these come later.
	m.Write("later.tf", `resource "terraform_data" "a" {
		provisioner "local-exec" { command = "echo 'unset = 1' > late.auto.tfvars; echo 'text = 1' >> late.auto.tfvars" }
	}`)
	m.plain.Run("plan", "-out=p", "-var=given=given")
	expect(t, m.verify("apply", "p"), 0, isEmpty)
}

func TestVerifyDoesNotPassOverACLIThatItCannotSee(t *testing.T) {
	m := newReportedModule(t, `resource "mock_modal0" "a" {}`)
	m.Write("other/main.tf", `resource "terraform_data" "a" {}`)
	program := clitest.Tool(t, clitest.CLI())
	m.Write("both.sh", `"$1" apply -auto-approve && `+program+" -chdir=other apply -auto-approve")
	expect(t, runCommand(t, m.plain, "--verify", "--", "sh", "both.sh", program), 1, "stopped-by-asplanned")
}

func TestVerifySeesAFaultBesideAnotherResourcesIgnoreChanges(t *testing.T) {
	m := newReportedModule(t, `
		resource "mock_legacy_respelt" "web" { ttl = "720h" }
		resource "mock_legacy_respelt" "legacy" {
			ttl = "720h"
			lifecycle { ignore_changes = [ttl] }
		}`)
	expect(t, m.verify("apply", "-auto-approve"), 2, isNotEmpty)
	m.expectReport("mock_legacy_respelt converge respelt ttl +")
	if got := m.report().Diagnoses[0].Addresses; len(got) != 1 || got[0] != "mock_legacy_respelt.web" {
		t.Errorf("the addresses are %q", got)
	}
}
