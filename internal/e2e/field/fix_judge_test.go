package field_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/field"
)

// A fixed says what `asplanned fix` has made of a case. It is judged by the CLI and by the server alone.
type fixed struct {
	// cured is set if the plan ends empty, and the server holds what was meant.
	cured, neededApproval, needsWrapper bool
	// hidden is set if --yes has taken a real difference out of the plan.
	hidden bool
}

var underRun = []string{"asplanned", "run", "--"}

// playFix lets a case fail under `run --verify`, and fixes it: with --yes, and if that asks for
// more, with the approval of the resources at fault. A real difference gets no approval.
func playFix(t *testing.T, c field.Case) (got fixed) {
	t.Helper()
	p := field.Start(t, c)
	if strings.HasPrefix(c.Resource, "time_") || c.Resource == "kubernetes_manifest" {
		clitest.Build(t, cli.ProviderPackage)
	}
	p.ReachFault()
	expectSymptom(t, c, p.Run("asplanned", "run", "--verify", "--", p.CLI, "apply", "-auto-approve"))
	before := filesOf(t, p.Dir)
	output := p.MustRun("asplanned", "fix", "--yes").Output()
	t.Log(output)
	if c.Right == "visible" {
		return fixed{hidden: !maps.Equal(before, filesOf(t, p.Dir)) && !planChanges(p, c.Address)}
	}
	if got.neededApproval = strings.Contains(output, "--approve"); got.neededApproval {
		line := []string{"asplanned", "fix", "--yes", "--approve", c.Address}
		if c.ConflictsWith != "" {
			line = append(line, "--approve", c.ConflictsWith)
		}
		t.Log(p.MustRun(line...).Output())
	}
	after := filesOf(t, p.Dir)
	_, got.needsWrapper = after["asplanned.hcl"]
	got.cured = !maps.Equal(before, after) && isCured(t, p, got.needsWrapper)
	return got
}

func isCured(t *testing.T, p *field.Play, needsWrapper bool) bool {
	t.Helper()
	var wrapper []string
	if needsWrapper {
		wrapper = underRun
	}
	succeeds := func(args ...string) bool {
		result := p.Run(slices.Concat(wrapper, []string{p.CLI}, args)...)
		if result.ExitCode != 0 {
			t.Logf("%v: exit code %d\n%s", args, result.ExitCode, result.Output())
		}
		return result.ExitCode == 0
	}
	// A second apply often ends these, cured or not.
	if c := p.Case; c.Symptom != field.NeverEmpty || slices.Contains(c.Kinds, "stale-computed") {
		if p.Restart(); c.UpgradeFrom != nil {
			p.ReachFault() // the older provider may not have the attribute that is mended
		} else {
			p.ReachFault(wrapper...)
		}
		if !succeeds("apply", "-auto-approve") {
			return false
		}
	}
	return succeeds("plan", "-detailed-exitcode") && p.Check()
}

// planChanges reports whether the plan under `run` does something to a resource.
func planChanges(p *field.Play, address string) bool {
	plan := p.MustRun(slices.Concat(underRun, []string{p.CLI, "plan"})...).Stdout
	return strings.Contains(plan, "# "+address+" will be") || strings.Contains(plan, "# "+address+" must be")
}

// filesOf returns the configuration and the settings in a folder, and in those below it.
func filesOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		isText := slices.Contains([]string{".tf", ".hcl", ".tfvars"}, filepath.Ext(name))
		if err == nil && entry.Type().IsRegular() && isText {
			files[filepath.ToSlash(name[len(dir)+1:])] = clitest.ReadFile(t, name)
		}
		return err
	}))
	return files
}
