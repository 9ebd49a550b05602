package launch

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/files/cliconfig"
)

func TestOnlyCommandsThatUseProvidersAreWrapped(t *testing.T) {
	for line, want := range map[string]bool{
		"apply": true, "-chdir=init plan": true, "-no-color validate": true, "import a.b init": true, "a-later-command": true,
		"": false, "-chdir=plan init -upgrade": false, "plan -help": false, "-version": false, "state rm a.b": false, "providers lock": false,
	} {
		if got := ReadInvocation(strings.Fields(line), os.Getenv).needsWrapping(); got != want {
			t.Errorf("%q: wrapped is %t", line, got)
		}
	}
}

func TestExitCode2IsAFailureUnlessItWasAskedFor(t *testing.T) {
	failed := func(exitCode int, args ...string) bool {
		return Command{ExitCode: exitCode, Invocation: ReadInvocation(append([]string{"plan"}, args...), os.Getenv)}.Failed()
	}
	if failed(0) || failed(2, "-detailed-exitcode") || !failed(1, "-detailed-exitcode") || !failed(2) || !failed(2, "-detailed-exitcode=false") {
		t.Error("only 0, and 2 with -detailed-exitcode, are successes")
	}
}

func TestFlagsAreReadAsTheCLIReadsThem(t *testing.T) {
	t.Setenv("TF_CLI_ARGS_apply", `-var 'a=b c' -destroy`)
	in := ReadInvocation([]string{"-chdir=x", "apply", "--target", "a.b", "-var=d=e", "saved"}, os.Getenv)
	if got, want := fmt.Sprint(in), "{apply x [-var=a=b c -destroy=true -target=a.b -var=d=e] saved}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLeavingAWrappedCLIKeepsWhatAProvisionerHasSet(t *testing.T) {
	t.Setenv("REPLACED", "user's")
	t.Setenv("CHANGED", "user's")
	enclosing := newEnclosingCLI("/run/c1", []string{"ADDED=ours", "REPLACED=ours", "CHANGED=ours", "PATH=/run/bin:/bin"})
	for name, value := range map[string]string{"ADDED": "ours", "REPLACED": "ours", "CHANGED": "provisioner's", "PATH": "/own:/run/bin:/bin"} {
		t.Setenv(name, value)
	}
	t.Setenv(enclosingVariable, strings.TrimPrefix(enclosing.entry(), enclosingVariable+"="))
	leaveEnclosingRun()
	if got := os.ExpandEnv("$ADDED|$REPLACED|$CHANGED|$PATH|$" + enclosingVariable); got != "|user's|provisioner's|/own:/bin|" {
		t.Errorf("got %s", got)
	}
}

func TestACLIIsKnownByItsName(t *testing.T) {
	for name, want := range map[string]cliconfig.CLI{
		"terraform": cliconfig.Terraform, "/opt/terraform_1.5.7": cliconfig.Terraform, "Terraform.exe": cliconfig.Terraform,
		"tofu-v1.11": cliconfig.OpenTofu, "opentofu": cliconfig.OpenTofu,
		"terragrunt": "", "terraform-docs": "", "terraform.sh": "", "terraform/deploy": "",
	} {
		if got, _ := identifyByName(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// FuzzArguments checks that a command is wrapped alike wherever -chdir leads it, and never if it asks for help.
func FuzzArguments(f *testing.F) {
	f.Add("-chdir=a apply -var-file b saved")
	f.Add("- -- = -=  version")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		plain, moved := ReadInvocation(args, os.Getenv), ReadInvocation(append([]string{"-chdir=plan"}, args...), os.Getenv)
		if plain.Subcommand != moved.Subcommand || plain.Operand != moved.Operand || strings.HasPrefix(plain.Subcommand, "-") {
			t.Errorf("read %+v, and after -chdir %+v", plain, moved)
		}
		if ReadInvocation(append(args, "-help"), os.Getenv).needsWrapping() {
			t.Error("a request for help is wrapped")
		}
	})
}
