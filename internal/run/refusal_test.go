package run

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/files/lockfile"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
)

func TestTheCLIStillRefusesWhatTheLockFileDoesNotAllow(t *testing.T) {
	m := newModule(t, healthy)
	m.Write(settings.FileName, someMend)
	m.Run("init")
	wrapped := runtest.Wrap(t, m)
	wrapped.Run("plan", "-out=saved")

	m.Write("main.tf", strings.Replace(healthy, "{ source", `{ version = "2.0.0", source`, 1))
	m.Write("empty.tfvars", "")
	expect(t, wrapped.Fail("apply", "-var-file", "empty.tfvars"), 1,
		"Inconsistent dependency lock file", `faulty is not wrapped: the locked version 1.0.0 does not meet`)
	expect(t, wrapped.Run("validate"), 0, overridesNotice)
	expect(t, wrapped.Run("apply", "saved"), 0, overridesNotice)
	m.Write("main.tf", healthy)

	binary := filepath.Join(m.Dir, ".terraform/providers", faultySource, "1.0.0", runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-faulty_v1.0.0")
	must(t, os.Remove(binary))
	writeFile(t, binary, "#!/bin/sh\ntouch started\n")
	expect(t, wrapped.Fail("plan"), 1, "does not match any of the checksums recorded", "faulty is not wrapped")
	if exists(filepath.Join(m.Dir, "started")) {
		t.Error("the changed package was started")
	}

	// A CLI that accepts the package all the same has run without the mend.
	m.Write(settings.FileName, `mend "renamed_thing" "name" { equivalent = "case" }`)
	writeFile(t, filepath.Join(m.Home, "terraform"), "#!/bin/sh\necho guard=$TF_VAR_asplanned.")
	expect(t, runCommand(t, m, filepath.Join(m.Home, "terraform"), "plan"), 1,
		"So it ran without the routes and mends in asplanned.hcl", "guard=.")
}

// newFakeCLI returns a module with a script for a CLI, which prints what it was given.
func newFakeCLI(t *testing.T) (m *clitest.Module, program string) {
	t.Helper()
	m = clitest.NewModule(t)
	program = filepath.Join(m.Home, "terraform")
	writeFile(t, program, "#!/bin/sh\necho \"CLI started: $* guard=$TF_VAR_asplanned.\"\nexit ${CODE:-0}\n")
	return m, program
}

func TestWhatCannotBeWrappedIsANoticeOrWithMendsAnError(t *testing.T) {
	for name, test := range map[string]struct{ file, variable, subcommand, reason string }{
		"a damaged lock file":         {file: lockfile.Name, reason: "cannot read the lock file"},
		"a damaged CLI configuration": {file: "own.tfrc", variable: "TF_CLI_CONFIG_FILE=own.tfrc", reason: "cannot read the CLI configuration: own.tfrc"},
		"a reattached provider":       {variable: `TF_REATTACH_PROVIDERS={"acme/faulty": {}}`, reason: "in TF_REATTACH_PROVIDERS"},
		"remote tests":                {variable: "TF_CLI_ARGS_test=-cloud-run=a/b/c", reason: "the tests run remotely"},
	} {
		t.Run(name, func(t *testing.T) {
			m, program := newFakeCLI(t)
			if test.file != "" {
				m.Write(test.file, "unclosed {")
			}
			m.Env = append(m.Env, test.variable)
			expect(t, runCommand(t, m, program, "test"), 0, test.reason, "CLI started")
			m.Write(settings.FileName, someMend)
			refused := runCommand(t, m, program, "test")
			expect(t, refused, 1, test.reason)
			expectNo(t, refused, "CLI started")
		})
	}
}

func TestMistakesStopTheRunBeforeTheCLI(t *testing.T) {
	m, program := newFakeCLI(t)
	m.Write("stack/"+settings.FileName, "\nrute \"time_static\" {}")
	for want, args := range map[string][]string{
		"stack/asplanned.hcl:2":   {"--report", "report.json", "--", program, "-chdir=stack", "init"},
		"asplanned.hcl:2":         {"--", "sh", "-c", `cd stack; "$0" plan; true`, program},
		`"route"`:                 {"--settings", "stack/" + settings.FileName, "--", "echo", "CLI started"},
		"missing.hcl":             {"--settings", "missing.hcl", "--", program, "plan"},
		"cannot write the report": {"--report", "missing/report.json", "--", program, "plan"},
		"cannot start teraform":   {"--", "teraform", "plan"},
		"a command is missing":    {"--"},
	} {
		result := runCommand(t, m, args...)
		expect(t, result, 1, want)
		expectNo(t, result, "CLI started")
	}
	if report := clitest.ReadFile(t, filepath.Join(m.Dir, "report.json")); !strings.Contains(report, `"diagnoses"`) {
		t.Errorf("the report is %q", report)
	}
}

func TestArgumentsAndExitCodesPassThrough(t *testing.T) {
	m, program := newFakeCLI(t)
	m.Write(settings.FileName, someMend)
	m.Env = append(m.Env, "CODE=7")
	expect(t, runCommand(t, m, program, "plan", "--report", "x", "--", "-h"), 7, "CLI started: plan --report x -- -h guard=true.")
	expect(t, runCommand(t, m, "--", "sh", "-c", "kill -TERM $$"), 128+15)
}

func TestARouteNeedsOurProviderBesideTheProgram(t *testing.T) {
	m := newModule(t, healthy)
	m.Write(settings.FileName, `route "time_*" {}`)
	m.Run("init")
	wrapped := runtest.Wrap(t, m)
	alone := filepath.Join(m.Home, "asplanned")
	writeFile(t, alone, clitest.ReadFile(t, wrapped.Wrapper[0]))
	wrapped.Wrapper[0] = alone
	expect(t, finish(t, wrapped.Command(t.Context(), "plan")), 1, "asplanned.hcl:1: a route needs", "terraform-provider-asplanned")
}

func TestTheDocumentedGuardStopsAPlainCLI(t *testing.T) {
	_, guard, _ := strings.Cut(clitest.ReadFile(t, "../../docs/run.md"), "```hcl\nvariable \"asplanned\"")
	guard, _, _ = strings.Cut(guard, "```")
	m := clitest.NewModule(t)
	m.Write("main.tf", `variable "asplanned"`+guard)
	m.Run("init")
	expect(t, m.Fail("plan"), 1, "asplanned run --")
	expect(t, runtest.Wrap(t, m).Fail("plan"), 1, "asplanned run --") // no settings are in effect
	m.Write(settings.FileName, someMend)
	runtest.Wrap(t, m).Run("plan")
}
