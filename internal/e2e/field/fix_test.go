package field_test

import (
	"fmt"
	"maps"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/field"
	"terraform.local/asplanned/internal/testbed/tools"
)

// onBothCLIs plays the report in which Vault returns "36h" in seconds.
func onBothCLIs(t *testing.T, test func(*testing.T, *field.Play)) {
	t.Helper()
	for _, program := range []tools.Tool{tools.Terraform, tools.OpenTofu} {
		t.Run(program.Program, func(t *testing.T) {
			c := load(t, "vault-1524")
			c.CLI = program.Package + "-" + program.Version
			test(t, field.Start(t, c))
		})
	}
}

func TestWhyAndFixLeadToAnEmptyPlainPlan(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, p *field.Play) {
		p.ReachFault()
		p.MustRun(p.CLI, "apply", "-auto-approve")
		clitest.ExpectText(t, p.MustRun("asplanned", "why"), "`asplanned fix` can write cure 1.")
		p.MustRun("asplanned", "fix", "--yes")
		p.MustRun(p.CLI, "plan", "-detailed-exitcode")
		if !p.Check() {
			t.Error("the server does not hold what was meant")
		}
	})
}

func TestAFaultInAGitModuleIsCuredUnderRun(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, p *field.Play) {
		repository := t.TempDir()
		script := `mv main.tf "$0"; cd "$0"; git init -q; git add .
			git -c user.name=a -c user.email=a@b.test commit -qm a`
		p.MustRun("sh", "-ec", script, repository)
		p.Write("main.tf", fmt.Sprintf("module \"ca\" {\n  source = %q\n  step   = 1\n}\n", "git::file://"+repository))
		p.ReachFault()
		p.MustRun(p.CLI, "apply", "-auto-approve")
		before := filesOf(t, p.Dir)
		p.MustRun("asplanned", "fix", "--yes")

		after := filesOf(t, p.Dir)
		if delete(after, "asplanned.hcl"); !maps.Equal(before, after) || after[".terraform/modules/ca/main.tf"] == "" {
			t.Errorf("want only asplanned.hcl added, got %v", after)
		}
		p.MustRun("asplanned", "run", "--", p.CLI, "plan", "-detailed-exitcode")
		if !p.Check() {
			t.Error("the server does not hold what was meant")
		}
	})
}

// These need only the tools of `make test`.
func TestFixOnAHandfulOfReports(t *testing.T) {
	for name, want := range map[string]fixed{
		"local-57":   {cured: true, needsWrapper: true},
		"vault-2496": {cured: true},
		"vault-525":  {cured: true, neededApproval: true, needsWrapper: true},
		"vault-652":  {},
	} {
		t.Run(name, func(t *testing.T) {
			if got := playFix(t, load(t, name)); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
