package run

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// runScript runs a shell in the module. A loop fails it within its time limit.
func runScript(t *testing.T, m *clitest.Module, shell ...string) cli.Result {
	t.Helper()
	result, _ := m.RunProgram(t.Context(), append([]string{"timeout", "-s", "KILL", "200"}, shell...)...) // the caller judges the exit code
	return result
}

func putOnPath(m *clitest.Module, dirs ...string) {
	m.Env = append(m.Env, "PATH="+strings.Join(append(dirs, os.Getenv("PATH")), ":"))
}

func TestAfterEnvEachPlainCommandIsWrappedOnce(t *testing.T) {
	t.Parallel()
	m, name := newModule(t, needsMend), clitest.CLI().Program
	m.Write("it's/own.hcl", neededMend)
	putOnPath(m, filepath.Dir(clitest.Build(t, "cmd/asplanned")), "/no such/it's")
	const env = `eval "$(asplanned env --settings "it's/own.hcl" --verify)"; `
	expect(t, runScript(t, m, "sh", "-ec", env+name+" -version; "+name+" init; "+name+" apply -auto-approve"), 0,
		"1 added", "acted", "the next plan is empty")

	m.Write(settings.FileName, neededMend)
	// These version managers take the first other CLI on PATH. One has noted PATH earlier, and restores it.
	manager := func(dir, path string) string {
		writeFile(t, filepath.Join(m.Home, dir, name),
			"#!/bin/sh\nPATH=$(echo \""+path+"\" | sed \"s|$HOME/"+dir+":||\")\nexec "+name+` "$@"`)
		return `PATH=$HOME/` + dir + `:$PATH; `
	}
	searching, restoring := manager("searching", "$PATH"), manager("restoring", "$NOTED")
	for what, script := range map[string]string{
		"twice":               env + "before=$PATH; " + env + `[ "$PATH" = "$before" ]; ` + name + " plan",
		"under run":           env + "asplanned run -- " + name + " plan",
		"within a run's tool": "asplanned run -- sh -ec 'eval \"$(asplanned env)\"; " + name + " plan'",
		"after a manager":     searching + env + name + " plan",
		"before a manager":    env + searching + name + " plan",
		"after one that restores PATH": restoring + env + `export NOTED=$PATH; ` + name + " -version; " + name + " output; " +
			name + " plan",
	} {
		result := runScript(t, m, "sh", "-ec", script)
		if result.ExitCode != 0 || strings.Count(result.Text(), "/0-faulty") != 1 || strings.Count(result.Stderr, "asplanned:") != 1 {
			t.Errorf("%s: want one wrapping and one closing line, but exit code %d and:\n%s", what, result.ExitCode, result.Output())
		}
	}
	expect(t, runScript(t, m, "sh", "-ec", env+"asplanned why"), 0)
	expect(t, runScript(t, m, "sh", "-ec", env+"asplanned why -- sh -c '"+name+" destroy -auto-approve'"), 1, "is not a plan")
}

func TestEnvThatFailsStopsAScript(t *testing.T) {
	m := clitest.NewModule(t)
	putOnPath(m, filepath.Dir(clitest.Build(t, "cmd/asplanned")))
	m.Write("file", "")
	expect(t, runScript(t, m, "sh", "-ec", `export HOME=$PWD/file; eval "$(asplanned env)"; exit 0`), 1, "cannot make the links")
	expect(t, runScript(t, m, "sh", "-ec", `mkdir only; ln -s "$(command -v asplanned)" only; PATH=$PWD/only; eval "$(asplanned env)"; tofu plan`),
		1, "there is no tofu on PATH")
}
