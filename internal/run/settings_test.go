package run

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
)

// respelt is a module in which each of two arguments comes back in upper case.
const respelt = `
	resource "mock_modal0" "a" {
		mode = "upper"
		text = "a"
		tags = { k = "b" }
	}`

const (
	textMend = `mend "mock_modal0" "text" { equivalent = "case" }` + "\n"
	tagsMend = `mend "mock_modal0" "tags" { equivalent = "case" }` + "\n"
)

func TestCaseANearerFileDoesNotHideASharedOne(t *testing.T) {
	m := newReportedModule(t, respelt)
	m.Write("child.tf", "module \"a\" { source = \"./child\" }\nmodule \"b\" { source = \"./child\" }")
	m.Write("child/"+settings.FileName, `mend "mock_modal1" "text" { equivalent = "case" }`)
	m.Write("../.git/HEAD", "")
	m.Write("../"+settings.FileName, textMend+`mend "other_thing" "name" { equivalent = "case" }`)
	m.plain.Run("init")
	shared := filepath.Join(filepath.Dir(m.Dir), settings.FileName)
	expect(t, m.verify("apply", "-auto-approve"), 2, "add this to "+shared)

	m.Write(settings.FileName, tagsMend)
	result := m.ExpectEmptyPlan()
	want := "asplanned: child/asplanned.hcl is not loaded, because it belongs to a called module. Copy the blocks that you need to the root module's settings\n" +
		`asplanned: 2 mends acted: asplanned.hcl:1: mend "mock_modal0" "tags", ` + shared + `:1: mend "mock_modal0" "text"` + "\n"
	if result.Stderr != want {
		t.Errorf("got:\n%swant:\n%s", result.Stderr, want)
	}
	if quiet := runtest.Wrap(t, m.plain, "--quiet").ExpectEmptyPlan(); quiet.Stderr != "" {
		t.Errorf("--quiet printed:\n%s", quiet.Stderr)
	}
}

func TestCaseAMendIsCalledRemovableOnlyOnEvidence(t *testing.T) {
	const removable = "removable"
	m := newReportedModule(t, respelt)
	m.Write(settings.FileName, textMend+tagsMend+`
		mend "mock_modal0" "items" { equivalent = "order" }
		mend "mock_modal0" "rule.serial" { plan_unknown = true }
		mend "mock_modal1" "text" { equivalent = "case" }`)
	expectNo(t, m.Run("plan", "-out=p"), removable) // nothing exists yet
	expectNo(t, m.Run("apply", "p"), removable)
	expectNo(t, m.Run("plan", "-refresh=false"), removable)
	expectNo(t, m.Run("plan", "-target=mock_modal0.a"), removable)
	if got := m.Run("plan").Stderr; !strings.HasSuffix(got, `removable unless an apply needs it: asplanned.hcl:4: mend "mock_modal0" "items"`+"\n") {
		t.Errorf("only the mend of items had nothing to do:\n%s", got)
	}
}

func TestCaseAMistakeThatASchemaShowsIsExit1AndIsPrintedOnce(t *testing.T) {
	m := newReportedModule(t, respelt)
	m.Write(settings.FileName, `mend "mock_modal0" "txt" { equivalent = "case" }`)
	result := m.Fail("plan", "-detailed-exitcode")
	if strings.Count(result.Text(), `"text"?`) != 1 {
		t.Errorf("the suggestion should be there once:\n%s", result.Output())
	}

	m.Write("../.git/HEAD", "")
	must(t, os.Remove(filepath.Join(m.Dir, settings.FileName)))
	m.Write("../"+settings.FileName, `mend "mock_modle0" "text" { equivalent = "case" }`)
	expect(t, runtest.Wrap(t, m.plain, "--quiet").Run("validate"), 0, `"mock_modle0" "text" names no resource type`)
	m.Write("../"+settings.FileName, "version = 2")
	expect(t, m.Fail("plan", "-detailed-exitcode"), 1, "Upgrade asplanned")
}

func TestCaseAKeyFromASensitiveValueIsNeverShownAndNoKeyIsReported(t *testing.T) {
	m := newReportedModule(t, `
		variable "customer" {
			sensitive = true
			default   = "CANARYvar"
		}
		resource "mock_modal0" "a" {
			mode    = "upper"
			tags    = { (var.customer) = "x" }
			dynamic = sensitive({ CANARYdyn = "x" })
		}
		resource "mock_modal1" "a" {
			mode    = "upper"
			dynamic = { publicKey = "x", other = 1 }
		}`)
	for _, name := range []string{"report.json", "report.md"} {
		result := finish(t, runtest.Wrap(t, m.plain, "--verify", "--report", name).Command(t.Context(), "apply", "-auto-approve"))
		expect(t, result, 2, `mend "mock_modal0" "dynamic" {`, `mend "mock_modal1" "dynamic.publicKey" {`)
		expectNo(t, cli.Result{Stderr: result.Stderr}, "CANARY")
		report := cli.Result{Stdout: clitest.ReadFile(t, filepath.Join(m.Dir, name))}
		expect(t, report, 0, "mock_modal0", "mock_modal1")
		expectNo(t, report, "CANARY")
		expectNo(t, report, "publicKey")
	}
}

// A full disk refuses to let a file grow. So none may have to, once the providers have told their schemas.
func TestCaseWhatAMendDidIsKnownWithoutRoomInTheTemporaryFolder(t *testing.T) {
	m := newReportedModule(t, `
		resource "terraform_data" "full" {
			provisioner "local-exec" { command = "touch full" }
		}
		resource "mock_thing" "a" { name = "Db${terraform_data.full.id}" }
		resource "terraform_data" "last" {
			input = mock_thing.a.id
			provisioner "local-exec" { command = "find $TMPDIR -type f -size +0 -newer full >grown" }
		}`)
	m.Write(settings.FileName, `mend "mock_thing" "name" { equivalent = "case" }`)
	expect(t, m.Apply(), 0, `mend "mock_thing" "name" acted`)
	if grown := clitest.ReadFile(t, filepath.Join(m.Dir, "grown")); grown != "" {
		t.Errorf("these needed room:\n%s", grown)
	}
}
