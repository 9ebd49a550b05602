package run

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

const nothingSeen = "WARNING: nothing was wrapped"

func TestTerragruntIsWrappedHoweverItFindsTheCLI(t *testing.T) {
	terragrunt, program := clitest.Tool(t, tools.Terragrunt), clitest.Tool(t, clitest.CLI())
	m := newModule(t, "")
	m.Env = append(m.Env, "PATH="+filepath.Dir(program)+":/usr/bin:/bin", "TG_NON_INTERACTIVE=true", "TG_TF_FORWARD_STDOUT=true")
	m.Write("modules/a/main.tf", needsMend)
	m.Write("modules/a/"+settings.FileName, "the author's own, which is copied into the cache")
	m.Write(".git/HEAD", "")
	m.Write("live/"+settings.FileName, neededMend)
	m.Write(settings.FileName, `mend "other_thing" "name" { equivalent = "case" }`)
	const unit = `terraform { source = "../../modules/a" }` + "\n"
	m.Write("live/a/terragrunt.hcl", unit)
	run := func(args ...string) []string {
		return append([]string{"--", terragrunt, "--working-dir", "live/a"}, args...)
	}
	const mendSeen = `asplanned: live/asplanned.hcl:1: mend "faulty_uppercase"`

	applied := runCommand(t, m, run("apply", "-auto-approve")...)
	expect(t, applied, 0, overridesNotice, "1 added", mendSeen)
	expectNo(t, applied, nothingSeen)
	expectNo(t, applied, "other_thing") // it is for a provider that this unit does not use
	expect(t, runCommand(t, m, run("plan", "--tf-path", program)...), 0, overridesNotice)
	expect(t, runCommand(t, m, run("apply", "-auto-approve", "--download-dir", filepath.Join(m.Home, "downloads"))...), 0, overridesNotice, mendSeen)

	m.Write("live/a/terragrunt.hcl", unit+fmt.Sprintf("terraform_binary = %q\n", program))
	// From a folder above all settings, which must be found all the same.
	must(t, os.Remove(filepath.Join(m.Dir, settings.FileName)))
	m.Write("modules/a/"+settings.FileName, "")
	missed := runCommand(t, m, "sh", "-c", "cd live/a && "+terragrunt+" apply -auto-approve")
	expect(t, missed, 1, "stopped-by-asplanned", nothingSeen, "--tf-path")
	expectNo(t, missed, "Apply complete")
	must(t, os.Remove(filepath.Join(m.Dir, "live", settings.FileName)))
	unseen := runCommand(t, m, run("plan")...)
	expect(t, unseen, 0, nothingSeen)
	expectNo(t, unseen, overridesNotice)
	m.Env = append(m.Env, "TG_TF_PATH="+program)
	expect(t, runCommand(t, m, run("plan")...), 0, overridesNotice)
}

func TestACLIIsFoundUnderAnyNameAndBehindAVersionManager(t *testing.T) {
	program, name := clitest.Tool(t, clitest.CLI()), clitest.CLI().Program
	m := newModule(t, healthy)
	m.Run("init")
	renamed, linked, managed := filepath.Join(m.Home, "iac"), filepath.Join(m.Home, "tf"), filepath.Join(m.Home, "shims", name)
	writeFile(t, renamed, clitest.ReadFile(t, program))
	must(t, os.Symlink(program, linked))
	// Like a version manager that is set to "system", it looks on PATH for any other CLI.
	writeFile(t, managed, "#!/bin/sh\nPATH=$(echo \"$PATH\" | sed \"s|$HOME/shims:||\") exec "+name+" \"$@\"\n")
	m.Env = append(m.Env, "PATH="+filepath.Dir(managed)+":"+os.Getenv("PATH"))

	for _, command := range [][]string{
		{renamed, "validate"},
		{linked, "validate"},
		{name, "validate"},
		{"sh", "-c", "cd /; " + name + " -chdir=\"$0\" validate", m.Dir},
		{"env", "-i", "HOME=" + m.Home, "CHECKPOINT_DISABLE=1", program, "validate", "-no-color"},
	} {
		result := runCommand(t, m, command...)
		expect(t, result, 0, overridesNotice)
		expectNo(t, result, nothingSeen)
	}

	writeFile(t, managed, "#!/bin/sh\nTF_CLI_CONFIG_FILE=/dev/null exec "+program+" \"$@\"\n")
	expect(t, runCommand(t, m, name, "plan"), 0, nothingSeen, "started no provider through asplanned")
	m.Write(settings.FileName, someMend)
	expect(t, runCommand(t, m, name, "apply", "-auto-approve"), 1, "does not pass TF_CLI_CONFIG_FILE on", "was not started")
	if exists(filepath.Join(m.Dir, cli.StateFile)) {
		t.Error("it has applied without the mend")
	}
}

func TestCaseAScriptThatStartsTheCLITwiceIsWrappedBothTimes(t *testing.T) {
	name := clitest.CLI().Program
	m := newModule(t, needsMend)
	m.Write(settings.FileName, neededMend)
	m.Run("init")
	script := filepath.Join(m.Home, "bin", name)
	for _, inner := range []string{clitest.Tool(t, clitest.CLI()), name} {
		must(t, os.RemoveAll(filepath.Join(m.Dir, cli.StateFile)))
		writeFile(t, script, fmt.Sprintf("#!/bin/sh\n%[1]s validate && %[1]s \"$@\"\n", inner))
		expect(t, runCommand(t, m, script, "apply", "-auto-approve"), 0, "1 added", "acted")
	}

	// The shims are for the lock file of this folder, and no other.
	m.Write("other/main.tf", needsMend)
	m.Run("-chdir=other", "init")
	writeFile(t, script, "#!/bin/sh\ncd other && "+clitest.Tool(t, clitest.CLI())+` "$@"`)
	expect(t, runCommand(t, m, script, "plan"), 1, "the CLI runs in another folder")
}

func TestAScriptThatWouldInstallAMendedProviderItselfIsStopped(t *testing.T) {
	m := newModule(t, healthy)
	script := filepath.Join(m.Home, "bin", clitest.CLI().Program)
	writeFile(t, script, fmt.Sprintf("#!/bin/sh\n%[1]s init && %[1]s \"$@\"", clitest.Tool(t, clitest.CLI())))
	m.Write(settings.FileName, someMend)
	expect(t, runCommand(t, m, script, "apply", "-auto-approve"), 1, "faulty is not installed", "was not started")
	m.Write(settings.FileName, "")
	expect(t, runCommand(t, m, script, "apply", "-auto-approve"), 0, "1 added", nothingSeen)
}

func TestAScriptsSecondStartGetsNoProviderWithTheFirstOnesEnvironment(t *testing.T) {
	m := newReportedModule(t, `resource "mock_modal0" "a" {}`)
	m.Write(settings.FileName, textMend)
	script := filepath.Join(m.Home, "bin", clitest.CLI().Program)
	writeFile(t, script, fmt.Sprintf("#!/bin/sh\n%[1]s validate && %[2]s=second %[1]s \"$@\"", clitest.Tool(t, clitest.CLI()), mock.CallsVariable))
	expect(t, runCommand(t, m.plain, script, "plan"), 0, "1 to add")
	if first := clitest.ReadFile(t, m.calls); strings.Contains(first, "Plan") {
		t.Errorf("a provider of the first start has planned:\n%s", first)
	}
}

func TestVerifyIsNotMisledByTheWrapperOfSetupTerraform(t *testing.T) {
	m := newReportedModule(t, `
		resource "mock_modal0" "a" {
			mode = "upper"
			text = "a"
		}`)
	wrapper, outputs := installSetupTerraform(t, m.plain), filepath.Join(m.Home, "outputs")
	m.plain.Env = append(m.plain.Env, "GITHUB_OUTPUT="+outputs)
	expect(t, runCommand(t, m.plain, "--verify", wrapper, "apply", "-auto-approve"), 2, "the next plan is not empty")
	if got := clitest.ReadFile(t, outputs); got != "apply\n" {
		t.Errorf("the step's outputs come from %q", got)
	}
}

// installSetupTerraform lays out a model of that action's wrapper, which sets outputs and takes exit code 2 for success.
func installSetupTerraform(t *testing.T, m *clitest.Module) (wrapper string) {
	t.Helper()
	wrapper = filepath.Join(m.Home, "setup", clitest.CLI().Program)
	writeFile(t, wrapper, "#!/bin/sh\n\"$0-bin\" \"$@\"\ncode=$?\necho \"$1\" >>\"$GITHUB_OUTPUT\"\n[ $code = 0 ] || [ $code = 2 ]\n")
	must(t, os.Symlink(clitest.Tool(t, clitest.CLI()), wrapper+"-bin"))
	return wrapper
}

func TestCaseADollarSignInTheTemporaryFolderDoesNoHarm(t *testing.T) {
	m := newModule(t, healthy)
	m.Run("init")
	dir := runtest.Must(os.MkdirTemp("/tmp", "${x}")) //nolint:usetesting // a long name would be avoided for its length
	t.Cleanup(func() { os.RemoveAll(dir) })
	m.Env = append(m.Env, "TMPDIR="+dir)
	expect(t, runtest.Wrap(t, m).Run("plan"), 0, overridesNotice, "1 to add")
}

func TestVariablesInAnOverrideAreExpandedAsByTerraform(t *testing.T) {
	m := newModule(t, needsMend)
	m.Write(settings.FileName, neededMend)
	m.Write("own.tfrc", "provider_installation {\ndev_overrides { \""+faultySource+"\" = \"$BUILD\" }\n}")
	m.Env = append(m.Env, "TF_CLI_CONFIG_FILE=own.tfrc", "BUILD="+filepath.Dir(clitest.Build(t, "internal/testbed/cmd/terraform-provider-faulty")))
	expect(t, runCommand(t, m, clitest.Tool(t, tools.Terraform), "apply", "-auto-approve"), 0, "1 added", "acted")
}

func TestARelativePathEntryCountsAsInAShell(t *testing.T) {
	m := newModule(t, healthy)
	m.Run("init")
	name := clitest.CLI().Program
	must(t, os.Mkdir(filepath.Join(m.Dir, "bin"), 0o700))
	must(t, os.Symlink(clitest.Tool(t, clitest.CLI()), filepath.Join(m.Dir, "bin", name)))
	m.Env = append(m.Env, "PATH=./bin")
	expect(t, runCommand(t, m, name, "validate"), 0, overridesNotice)
	expect(t, runCommand(t, m, "/bin/sh", "-c", name+" validate"), 0, overridesNotice)
}

func TestALockedProviderWithoutResourcesNeedNotStart(t *testing.T) {
	m := newModule(t, healthy)
	m.Run("init")
	m.Write("main.tf", `resource "terraform_data" "a" {}`)
	expectNo(t, runtest.Wrap(t, m).Apply(), nothingSeen)
}

func TestAProvisionersCLIIsUnwrappedAndHasTheUsersConfiguration(t *testing.T) {
	program, name := clitest.Tool(t, clitest.CLI()), clitest.CLI().Program
	m := newModule(t, requiresFaulty+fmt.Sprintf(`
resource "faulty_uppercase_twin" "a" {
  name = "a"
  provisioner "local-exec" {
    working_dir = "inner"
    command     = "%[2]s init && %[2]s validate >by-path && %[1]s apply -auto-approve >by-name && %[3]s run -- %[1]s validate >own-run"
  }
}`, name, program, clitest.Build(t, "cmd/asplanned")))
	m.Write("inner/main.tf", healthy+`
variable "asplanned" { default = "unset" }
output "guard" { value = var.asplanned }`)
	m.Write(settings.FileName, someMend)
	useHomeConfiguration(t, m)
	m.Run("init")
	// Below an outer tool, whose links the provisioner finds too.
	expect(t, runCommand(t, m, "sh", "-c", name+" apply -auto-approve"), 0, overridesNotice)
	for file, wrapped := range map[string]bool{"by-path": false, "by-name": false, "own-run": true} {
		if output := clitest.ReadFile(t, filepath.Join(m.Dir, "inner", file)); strings.Contains(output, overridesNotice) != wrapped {
			t.Errorf("%s: wrapped should be %t:\n%s", file, wrapped, output)
		}
	}
	if output := clitest.ReadFile(t, filepath.Join(m.Dir, "inner", "by-name")); !strings.Contains(output, `guard = "unset"`) {
		t.Errorf("an unwrapped CLI must not pass the guard:\n%s", output)
	}
}

func TestTheUsersOwnOverrideIsWrappedAndSeesTheUsersEnvironment(t *testing.T) {
	m := newModule(t, needsMend)
	m.Write(settings.FileName, neededMend)
	faulty := clitest.Build(t, "internal/testbed/cmd/terraform-provider-faulty")
	writeFile(t, filepath.Join(m.Dir, "build", "terraform-provider-faulty"), "#!/bin/sh\nenv >provider-env\nexec "+faulty+"\n")
	m.Write("own.tfrc", `
credentials "example.test" { token = "fake-token" }
provider_installation {
  dev_overrides {
    "`+faultySource+`" = "build"
    "acme/not-built" = "/nowhere"
  }
}`)
	m.Env = append(m.Env, "TF_CLI_CONFIG_FILE=own.tfrc")
	expect(t, runtest.Wrap(t, m).Apply(), 0, "1 added", "acme/not-built in /nowhere", `asplanned.hcl:1: mend "faulty_uppercase"`)
	env := "\n" + clitest.ReadFile(t, filepath.Join(m.Dir, "provider-env"))
	for text, want := range map[string]bool{
		"TF_CLI_CONFIG_FILE=own.tfrc\n": true, "PATH=" + os.Getenv("PATH") + "\n": true, "TF_TOKEN_": false, "ASPLANNED_": false, "TF_VAR_": false,
	} {
		if strings.Contains(env, "\n"+text) != want {
			t.Errorf("whether the provider sees %q should be %t:%s", text, want, env)
		}
	}
}
