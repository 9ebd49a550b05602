package field

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// clients are the programs of Between and Check that no server brings along.
var clients = []tools.Tool{tools.Kubectl, tools.JQ}

// A Play is a case in a folder of its own. Its methods fail the test if the test bed fails.
type Play struct {
	Case Case
	// Dir is the module's folder.
	Dir string
	// CLI is the program to run there: "terraform" or "tofu".
	CLI string
	// Name stands for NAME in the module's files, and keeps its objects apart from those of other plays.
	Name string

	t         testing.TB
	workspace *cli.Workspace
	shellEnv  []string
	path      []string
	installed map[string]string // the versions of the last init
	step      int
}

// Start lays out a case under a fresh name, and starts its servers unless they run.
// Go on with ReachFault, or with EnterStep for each step.
func Start(t testing.TB, c Case) *Play {
	t.Helper()
	if scratch == "" {
		t.Fatal("field.Start needs a TestMain that calls field.Main")
	}
	program := clitest.CLI()
	if pkg, version, ok := strings.Cut(c.CLI, "-"); ok {
		program = lookup(t, pkg, version)
	}
	clitest.Tool(t, program)
	workspace, err := cli.NewWorkspace(t.TempDir(), program)
	must(t, err)
	p := &Play{Case: c, Dir: workspace.Dir, CLI: program.Program, Name: freshName(), t: t, workspace: workspace}
	// The cases share a cache folder, as the modules of one user do. For the rest, see clitest.NewModule.
	p.Setenv("XDG_CACHE_HOME="+filepath.Join(scratch, "cache"), "TF_DISABLE_PLUGIN_TLS=1", "GOGC=400")
	p.path = []string{program.BinDir()}
	for _, client := range clients {
		p.path = append(p.path, client.BinDir())
	}
	p.mirror(c.Providers)
	p.mirror(c.UpgradeFrom)
	p.copyModule()
	p.connectProviders()
	return p
}

func (p *Play) connectProviders() {
	p.t.Helper()
	var blocks []string
	for _, source := range slices.Sorted(maps.Keys(p.Case.Providers)) {
		name := path.Base(source)
		c := connect(p.t, name, p.Case.Providers[source])
		p.Setenv(c.env...)
		p.shellEnv = append(p.shellEnv, c.shellEnv...)
		if c.clientDir != "" {
			p.path = append(p.path, c.clientDir)
		}
		for line := range strings.Lines(p.Case.ProviderExtra[name]) {
			c.arguments += "  " + strings.TrimSuffix(line, "\n") + "\n"
		}
		blocks = append(blocks, fmt.Sprintf("provider %q {%s}\n", name, c.arguments))
	}
	p.Write("providers.tf", strings.Join(blocks, "\n"))
}

// Setenv gives every later command further variables, each as "NAME=value".
func (p *Play) Setenv(entries ...string) { p.workspace.Env = append(p.workspace.Env, entries...) }

// EnterStep makes the module ready for a step's plan. It sets var.step, runs init if the
// step has other providers than the one before, and runs the step's Between.
func (p *Play) EnterStep(step int) {
	p.t.Helper()
	p.step = step
	versions := maps.Clone(p.Case.Providers)
	if step == p.Case.Steps[0] {
		maps.Copy(versions, p.Case.UpgradeFrom)
	}
	if !maps.Equal(versions, p.installed) {
		p.install(versions)
	}
	if script := p.Case.Between[step]; script != "" {
		if result := p.Shell(script); result.ExitCode != 0 {
			p.t.Fatalf("before step %d, %s: exit code %d\n%s", step, script, result.ExitCode, result.Output())
		}
	}
}

// ReachFault applies every step but the last, and enters the last. So the next apply is
// the one that shows the fault. A wrapper, such as "asplanned", "run", "--", starts those applies.
func (p *Play) ReachFault(wrapper ...string) {
	p.t.Helper()
	last := len(p.Case.Steps) - 1
	for _, step := range p.Case.Steps[:last] {
		p.EnterStep(step)
		p.MustRun(slices.Concat(wrapper, []string{p.CLI, "apply", "-auto-approve"})...)
	}
	p.EnterStep(p.Case.Steps[last])
}

// Run runs a command line in the module's folder, whatever its exit code. The CLI is
// on its PATH, and from the first line that starts with it, so is this checkout's asplanned.
func (p *Play) Run(line ...string) cli.Result {
	p.t.Helper()
	if line[0] == "asplanned" {
		if dir := filepath.Dir(clitest.Build(p.t, "cmd/asplanned")); p.path[0] != dir {
			p.path = slices.Insert(p.path, 0, dir)
		}
	}
	return p.run(nil, line)
}

// MustRun is Run for a command that must succeed.
func (p *Play) MustRun(line ...string) cli.Result {
	p.t.Helper()
	result := p.Run(line...)
	if result.ExitCode != 0 {
		p.t.Fatalf("%s: exit code %d\n%s", strings.Join(line, " "), result.ExitCode, result.Output())
	}
	return result
}

// Shell runs a script as Between and Check are run: with $NAME, and with clients that
// reach the case's servers. It ends at the first command that fails.
func (p *Play) Shell(script string) cli.Result {
	p.t.Helper()
	for _, client := range clients {
		if strings.Contains(script, client.Program) {
			clitest.Tool(p.t, client)
		}
	}
	return p.run(append([]string{"NAME=" + p.Name}, p.shellEnv...), []string{"sh", "-ec", script})
}

// Check reports whether the server holds what was meant. A case with no Check passes.
func (p *Play) Check() bool {
	p.t.Helper()
	return p.Shell(p.Case.Check).ExitCode == 0
}

func (p *Play) run(env, line []string) cli.Result {
	p.t.Helper()
	search := strings.Join(append(slices.Clone(p.path), os.Getenv("PATH")), string(os.PathListSeparator))
	workspace := *p.workspace
	workspace.Env = slices.Concat(workspace.Env, env, []string{"PATH=" + search, "TF_VAR_step=" + strconv.Itoa(p.step)})
	result, err := workspace.RunProgram(p.t.Context(), line...)
	// These must not pass for a command's own answer: env and sh give 127 for a missing program.
	if result.ExitCode < 0 || result.ExitCode == 127 {
		p.t.Fatal(err)
	}
	return result
}

func lookup(t testing.TB, pkg, version string) tools.Tool {
	t.Helper()
	tool, err := tools.Lookup(pkg, version)
	must(t, err)
	return tool
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
