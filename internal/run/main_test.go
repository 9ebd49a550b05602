package run

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

const (
	faultySource   = "example.test/acme/faulty"
	requiresFaulty = `
terraform {
  required_providers {
    faulty = { source = "` + faultySource + `" }
  }
}
`
	// healthy is a module whose apply succeeds.
	healthy = requiresFaulty + `resource "faulty_uppercase_twin" "a" { name = "a" }` + "\n"
	// someMend gives a run something that must take effect.
	someMend = `mend "faulty_uppercase_twin" "name" { equivalent = "case" }`
	// needsMend is a module whose apply succeeds only with neededMend.
	needsMend  = requiresFaulty + `resource "faulty_uppercase" "a" { name = "a" }` + "\n"
	neededMend = `mend "faulty_uppercase" "name" { equivalent = "case" }`
	// overridesNotice is how the CLI shows that its providers are wrapped.
	overridesNotice = "Provider development overrides are in effect"
)

// newModule returns a module that can install the faulty provider.
func newModule(t *testing.T, configuration string) *clitest.Module {
	t.Helper()
	m := clitest.NewModule(t)
	runtest.MirrorBuilt(t, m, faultySource, "internal/testbed/cmd/terraform-provider-faulty")
	m.Write("main.tf", configuration)
	return m
}

// runCommand runs `asplanned run ARGS` in the module, for a command other than its CLI.
func runCommand(t *testing.T, m *clitest.Module, args ...string) cli.Result {
	t.Helper()
	cmd := m.Command(t.Context())
	cmd.Path = clitest.Build(t, "cmd/asplanned")
	cmd.Args = append([]string{cmd.Path, "run"}, args...)
	return finish(t, cmd)
}

// finish runs a command that may end with any exit code.
func finish(t *testing.T, cmd *exec.Cmd) cli.Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return cli.Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
}

func expect(t *testing.T, result cli.Result, exitCode int, phrases ...string) {
	t.Helper()
	if result.ExitCode != exitCode {
		t.Fatalf("the exit code is %d, want %d:\n%s", result.ExitCode, exitCode, result.Output())
	}
	clitest.ExpectText(t, result, phrases...)
}

func expectNo(t *testing.T, result cli.Result, phrase string) {
	t.Helper()
	if strings.Contains(result.Text(), phrase) {
		t.Errorf("the output should not have %q:\n%s", phrase, result.Output())
	}
}

// writeFile writes a file that may also be run.
func writeFile(t *testing.T, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, []byte(content), 0o700))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// useHomeConfiguration moves the module's CLI configuration to where a user has it.
func useHomeConfiguration(t *testing.T, m *clitest.Module) {
	t.Helper()
	writeFile(t, filepath.Join(m.Home, ".terraformrc"), clitest.ReadFile(t, filepath.Join(m.Home, "..", "offline.tfrc")))
	m.Env = append(m.Env, "TF_CLI_CONFIG_FILE=")
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
