package run

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// recipe returns the YAML under a heading of the page on pipelines.
func recipe(t *testing.T, heading string) string {
	t.Helper()
	match := regexp.MustCompile("(?s)## " + heading + "\n.*?```yaml\n(.*?)```").FindStringSubmatch(clitest.ReadFile(t, "../../docs/pipelines.md"))
	if match == nil {
		t.Fatalf("there is no recipe under %q", heading)
	}
	return match[1]
}

func TestTheAtlantisRecipeUsesTheProjectsCLIWorkspaceAndArguments(t *testing.T) {
	t.Parallel()
	var file struct {
		Workflows map[string]map[string]struct{ Steps []yaml.Node }
	}
	must(t, yaml.Unmarshal([]byte(recipe(t, "Atlantis")), &file))
	m := newModule(t, needsMend+`
		variable "file" {}
		variable "comment" {}
		output "seen" { value = "${terraform.workspace} ${var.file} ${var.comment} ${faulty_uppercase.a.name}" }
		resource "terraform_data" "untargeted" {}`)
	m.Write(settings.FileName, neededMend)
	m.Write("env/staging.tfvars", `file = "from-file"`)
	downloaded := filepath.Join(m.Home, "bin", "tofu"+tools.OpenTofu.Version)
	must(t, os.Mkdir(filepath.Dir(downloaded), 0o700))
	must(t, os.Symlink(clitest.Tool(t, tools.OpenTofu), downloaded))
	putOnPath(m, filepath.Dir(clitest.Build(t, "cmd/asplanned")), filepath.Dir(downloaded))
	const comment = `a,b \,c $(touch hacked); 'd`
	escaped := func(arg string) string { return `\` + strings.Join(strings.Split(arg, ""), `\`) }
	// As Atlantis' runner of custom steps sets them.
	m.Env = append(m.Env, "ATLANTIS_TERRAFORM_DISTRIBUTION=tofu", "ATLANTIS_TERRAFORM_VERSION="+tools.OpenTofu.Version,
		"WORKSPACE=staging", "PLANFILE="+filepath.Join(m.Dir, "my project-staging.tfplan"),
		"COMMENT_ARGS="+escaped("-var")+","+escaped("comment="+comment)+","+escaped("-target=faulty_uppercase.a"))

	var result cli.Result
	for _, stage := range []string{"plan", "apply"} {
		for _, node := range file.Workflows["asplanned"][stage].Steps {
			var step struct{ Run string }
			if node.Value == "init" {
				step.Run = downloaded + " init -input=false"
			} else {
				must(t, node.Decode(&step))
			}
			result = runScript(t, m, "sh", "-c", step.Run)
			expect(t, result, 0)
		}
	}
	expect(t, result, 0, "1 added", "acted")
	state := clitest.ReadFile(t, filepath.Join(m.Dir, "terraform.tfstate.d", "staging", cli.StateFile))
	for _, want := range []string{tools.OpenTofu.Version, strings.Trim(fmt.Sprintf("%q", "staging from-file "+comment), `"`)} {
		if !strings.Contains(state, want) {
			t.Errorf("the state lacks %s:\n%s", want, state)
		}
	}
	if exists(filepath.Join(m.Dir, "hacked")) {
		t.Error("the comment was run")
	}
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

type actionStep struct {
	Name             string            `yaml:",omitempty"`
	ID               string            `yaml:",omitempty"`
	If               string            `yaml:",omitempty"`
	Uses             string            `yaml:",omitempty"`
	Run              string            `yaml:",omitempty"`
	Shell            string            `yaml:",omitempty"`
	WorkingDirectory string            `yaml:"working-directory,omitempty"`
	With, Env        map[string]string `yaml:",omitempty"`
}

func readAction(t *testing.T) (a action) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(clitest.ReadFile(t, "../../action.yml")), &a))
	return a
}

// Actionlint checks an action's inputs where it is used, but its steps only if they stand in a workflow.
func TestTheActionAndItsRecipesPassActionlint(t *testing.T) {
	t.Parallel()
	a, repository := readAction(t), t.TempDir()
	inputs := map[string]any{}
	for name := range a.Inputs {
		inputs[name] = map[string]string{"type": "string"}
	}
	steps := runtest.Must(yaml.Marshal(map[string]any{
		"on":   map[string]any{"workflow_call": map[string]any{"inputs": inputs}},
		"jobs": map[string]any{"action": map[string]any{"runs-on": "ubuntu-latest", "steps": a.Runs.Steps}},
	}))
	for name, content := range map[string]string{
		".git/HEAD":                        "",
		"third_party/asplanned/action.yml": clitest.ReadFile(t, "../../action.yml"),
		".github/workflows/steps.yml":      string(steps),
		".github/workflows/request.yml":    recipe(t, "A pull request") + recipe(t, "A saved plan"),
		".github/workflows/drift.yml":      recipe(t, "Nightly drift"),
	} {
		writeFile(t, filepath.Join(repository, name), content)
	}
	cmd := exec.CommandContext(t.Context(), clitest.Tool(t, tools.Actionlint))
	cmd.Dir = repository
	expect(t, finish(t, cmd), 0)
}

// A runner is a model of GitHub's. It runs an action's scripts, and leaves out the other actions that it uses.
type runner struct {
	t *testing.T
	m *clitest.Module
	// path is PATH, and ran names the scripts of the last use.
	path string
	ran  []string
}

// step runs a script as for `shell: bash`, takes on what it has exported, and returns its outputs.
func (r *runner) step(script string, env ...string) (cli.Result, []string) {
	r.t.Helper()
	dir, job := r.t.TempDir(), r.m.Env
	r.m.Env = slices.Concat(job, []string{"PATH=" + r.path}, env)
	for _, name := range []string{"GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH"} {
		writeFile(r.t, filepath.Join(dir, name), "")
		r.m.Env = append(r.m.Env, name+"="+filepath.Join(dir, name))
	}
	result := runScript(r.t, r.m, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	lines := func(name string) []string {
		return strings.FieldsFunc(clitest.ReadFile(r.t, filepath.Join(dir, name)), func(c rune) bool { return c == '\n' })
	}
	r.m.Env = slices.Concat(job, lines("GITHUB_ENV"))
	for _, added := range lines("GITHUB_PATH") {
		r.path = added + ":" + r.path
	}
	return result, lines("GITHUB_OUTPUT")
}

func (r *runner) use(with map[string]string) {
	r.t.Helper()
	a, context := readAction(r.t), map[string]string{}
	for name, input := range a.Inputs {
		context["inputs."+name] = input.Default
	}
	for name, value := range with {
		context["inputs."+name] = value
	}
	fails := func(comparison string) bool {
		words := strings.Fields(comparison)
		return (context[words[0]] == strings.Trim(words[2], "'")) != (words[1] == "==")
	}
	r.ran = nil
	for _, step := range a.Runs.Steps {
		if step.Run == "" || step.If != "" && slices.ContainsFunc(strings.Split(step.If, "&&"), fails) {
			continue
		}
		var env []string
		if step.ID == "build" {
			env = cli.BuildEnvironment() // with Go's caches
		}
		for name, expression := range step.Env {
			env = append(env, name+"="+context[strings.Trim(expression, "${ }")])
		}
		result, outputs := r.step(step.Run, env...)
		expect(r.t, result, 0)
		for _, output := range outputs {
			name, value, _ := strings.Cut(output, "=")
			context["steps."+step.ID+".outputs."+name] = value
		}
		r.ran = append(r.ran, step.Name)
	}
}

func TestTheActionWrapsLaterStepsAndExplainsAPlan(t *testing.T) {
	m, name := newReportedModule(t, respelt).plain, clitest.CLI().Program
	m.Write(settings.FileName, textMend)
	summary, temporary := filepath.Join(m.Home, "summary"), filepath.Join(m.Home, "runner's temp")
	writeFile(t, filepath.Join(temporary, "earlier"), "export EARLIER_HOOK=kept")
	m.Env = append(m.Env, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP="+temporary, "GITHUB_STEP_SUMMARY="+summary,
		"GITHUB_ACTION_PATH="+runtest.Must(filepath.Abs("../..")), "BASH_ENV="+filepath.Join(temporary, "earlier"))
	r := &runner{t: t, m: m, path: os.Getenv("PATH")}

	r.use(map[string]string{"verify": "true"})
	result, _ := r.step("echo $EARLIER_HOOK; asplanned version; env -u BASH_ENV sh -c '" + name + " apply -auto-approve'")
	expect(t, result, 2, "kept", overridesNotice, "the next plan is not empty")

	r.path = filepath.Dir(installSetupTerraform(t, m)) + ":" + r.path
	result, outputs := r.step(name + " plan -out=tfplan")
	expect(t, result, 0, overridesNotice, `"text" acted`, "1 to change")
	if outputs[len(outputs)-1] != "plan" {
		t.Errorf("the step's outputs come from %v", outputs)
	}

	r.use(map[string]string{"why": "tfplan"})
	expect(t, cli.Result{Stdout: clitest.ReadFile(t, summary)}, 0, "mock_modal0.a", "another spelling")
	if want := []string{"Identify the source", "Explain the plan"}; !slices.Equal(r.ran, want) {
		t.Errorf("the second use ran %q", r.ran)
	}
}
