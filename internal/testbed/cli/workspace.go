// Package cli runs a real Terraform or OpenTofu, offline, in a scratch folder
// with a home of its own. Tests use it through clitest.
package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A Workspace is one root module and the home in which a CLI runs it.
type Workspace struct {
	Dir  string
	Home string
	// Env is the CLI's whole environment. A later entry overrides an earlier one.
	Env []string
	// Wrapper, if set, is a command with its arguments that starts the CLI.
	Wrapper []string

	CLI    tools.Tool
	binary string
}

// NewWorkspace lays out an empty workspace under root.
func NewWorkspace(root string, cli tools.Tool) (*Workspace, error) {
	binary, err := cli.Path()
	if err != nil {
		return nil, err
	}
	w := &Workspace{Dir: filepath.Join(root, "module"), Home: filepath.Join(root, "home"), CLI: cli, binary: binary}
	if w.Env, err = OfflineEnvironment(root); err != nil {
		return nil, err
	}
	return w, os.MkdirAll(w.Dir, 0o755)
}

// Requiring returns a terraform block that gives each local name to our
// provider. With "time", a configuration written for hashicorp/time runs on
// ours as it stands.
func Requiring(localNames ...string) string {
	var entries strings.Builder
	for _, name := range localNames {
		fmt.Fprintf(&entries, "    %s = { source = %q }\n", name, release.Address)
	}
	return "terraform {\n  required_providers {\n" + entries.String() + "  }\n}\n"
}

// Write creates or replaces a file of the module.
func (w *Workspace) Write(name, content string) error {
	file := filepath.Join(w.Dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(content), 0o644)
}

// Mirror lets `init` find a provider binary. A source without a host, such as
// "hashicorp/time", is offered under the default registries of both CLIs.
func (w *Workspace) Mirror(source, version, binary string) error {
	addresses := []string{source}
	if strings.Count(source, "/") == 1 {
		addresses = []string{"registry.terraform.io/" + source, "registry.opentofu.org/" + source}
	}
	for _, address := range addresses {
		dir := filepath.Join(mirrorDir(w.Home), address, version, runtime.GOOS+"_"+runtime.GOARCH)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		if err := os.Symlink(binary, filepath.Join(dir, "terraform-provider-"+path.Base(source)+"_v"+version)); err != nil {
			return err
		}
	}
	return nil
}

// MirrorTool lets `init` find a pinned provider under a namespace.
func (w *Workspace) MirrorTool(namespace string, provider tools.Tool) error {
	binary, err := provider.Path()
	if err != nil {
		return err
	}
	return w.Mirror(namespace+"/"+strings.TrimPrefix(provider.Package, "terraform-provider-"), provider.Version, binary)
}

// A Result is what one run of the CLI printed and cost.
type Result struct {
	Stdout   string
	Stderr   string
	ExitCode int
	Wall     time.Duration
	// CPU counts the CLI and the providers that it started.
	CPU time.Duration
}

// Output returns both streams.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// Text returns both streams on one line, so that a match does not depend on
// where the CLI wrapped a message.
func (r Result) Text() string { return strings.Join(strings.Fields(r.Output()), " ") }

// Command prepares a run of the CLI, for a caller that must signal it.
func (w *Workspace) Command(ctx context.Context, args ...string) *exec.Cmd {
	return w.command(ctx, slices.Concat(w.Wrapper, []string{w.binary}, args))
}

func (w *Workspace) command(ctx context.Context, line []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir = w.Dir
	cmd.Env = append([]string{"TF_CLI_ARGS=-no-color"}, w.Env...)
	// An interrupt lets the CLI stop its providers; a kill would orphan them.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// Run runs the CLI. Any exit code but 0 is an error that holds the output.
func (w *Workspace) Run(ctx context.Context, args ...string) (Result, error) {
	return run(w.Command(ctx, args...), append([]string{w.CLI.Program}, args...))
}

// RunProgram is Run for any command line, whose program is found on the PATH of Env.
func (w *Workspace) RunProgram(ctx context.Context, line ...string) (Result, error) {
	// os/exec would search the PATH of this process.
	return run(w.command(ctx, append([]string{"env"}, line...)), line)
}

func run(cmd *exec.Cmd, line []string) (Result, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	result := Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: -1, Wall: time.Since(start)}
	if state := cmd.ProcessState; state != nil {
		result.ExitCode, result.CPU = state.ExitCode(), state.UserTime()+state.SystemTime()
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w\n%s", strings.Join(line, " "), err, result.Output())
	}
	return result, nil
}

// Apply runs an apply that asks no question.
func (w *Workspace) Apply(ctx context.Context, args ...string) (Result, error) {
	return w.Run(ctx, append([]string{"apply", "-auto-approve"}, args...)...)
}

// SavedPlan is the file that Plan writes, which `apply` can take.
const SavedPlan = "saved.tfplan"

// A Plan is a plan as the CLI printed it and as data.
type Plan struct {
	Result
	JSON tfjson.Plan
}

// Changes maps the address of each managed resource that the plan changes to
// its actions, such as "update" or "delete,create".
func (p Plan) Changes() map[string]string {
	changes := map[string]string{}
	for _, resource := range p.JSON.ResourceChanges {
		if resource.Mode != tfjson.ManagedResourceMode || resource.Change.Actions.NoOp() {
			continue
		}
		var actions []string
		for _, action := range resource.Change.Actions {
			actions = append(actions, string(action))
		}
		changes[resource.Address] = strings.Join(actions, ",")
	}
	return changes
}

// Plan makes a plan and saves it as SavedPlan.
func (w *Workspace) Plan(ctx context.Context, args ...string) (Plan, error) {
	result, err := w.Run(ctx, append([]string{"plan", "-out=" + SavedPlan}, args...)...)
	plan := Plan{Result: result}
	if err != nil {
		return plan, err
	}
	shown, err := w.Run(ctx, "show", "-json", SavedPlan)
	if err != nil {
		return plan, err
	}
	return plan, json.Unmarshal([]byte(shown.Stdout), &plan.JSON)
}
