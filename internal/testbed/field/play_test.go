package field

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestRestartKeepsEditsAndUndoesWhatTheStepsDid(t *testing.T) {
	c, err := Load("testdata/counter")
	must(t, err)
	p := Start(t, c)
	firstName := p.Name
	p.ReachFault()
	if p.Check() {
		t.Fatal("the check passes before the last step is applied")
	}
	p.Write("main.tf", p.Read("main.tf")+`output "edit" { value = "`+p.Name+`" }`)
	p.MustRun(p.CLI, "apply", "-auto-approve")
	if !p.Check() {
		t.Fatalf("the check fails on %s", p.Read("terraform.tfstate"))
	}

	p.Restart()
	if _, err := os.Stat(filepath.Join(p.Dir, "terraform.tfstate")); err == nil || p.Name == firstName {
		t.Fatalf("the state or the name %s is still there", firstName)
	}
	p.ReachFault()
	if plan := p.Run(p.CLI, "plan", "-detailed-exitcode", "-out=p"); plan.ExitCode != 2 {
		t.Fatalf("want a plan with changes, got exit code %d\n%s", plan.ExitCode, plan.Output())
	}
	p.MustRun(p.CLI, "apply", "p")
	if edit := p.MustRun(p.CLI, "output", "-raw", "edit").Stdout; edit != p.Name || !p.Check() {
		t.Errorf("under the name %s, the edit gives %q, and the state is %s", p.Name, edit, p.Read("terraform.tfstate"))
	}
}

func TestLoadRefusesAnUnknownField(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "case.json"), []byte(`{"steps": [1], "chekc": "true"}`), 0o644))
	if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "chekc") {
		t.Errorf("got %v", err)
	}
}
