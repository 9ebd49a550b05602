package repro

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/files/statefile"
	"terraform.local/asplanned/internal/wire/process"
	"terraform.local/asplanned/internal/wire/schema"
)

// A CLI is a real Terraform or OpenTofu.
type CLI struct {
	Binary string
	// Env is its whole environment, which the provider inherits.
	Env []string
	// Limit is how long one command may take.
	Limit time.Duration
	// Deadline is the time after which no command begins. Zero is none.
	Deadline time.Time
	// SetClock moves the clock of a provider to which Env attaches it. It may be nil.
	SetClock func(ahead time.Duration)
}

// A Result is how a CLI ended the commands of one event.
type Result struct {
	ExitCode int
	Output   string
	// State is the resource's, after an event that shows it.
	State cty.Value
	// Secrets holds the sensitive strings in its state.
	Secrets []string
}

// ErrPastDeadline ends a run whose CLI.Deadline has passed.
var ErrPastDeadline = errors.New("the time has run out")

func (c CLI) run(ctx context.Context, dir string, env []string, arguments ...string) (Result, error) {
	if !c.Deadline.IsZero() && time.Now().After(c.Deadline) {
		return Result{}, ErrPastDeadline
	}
	ctx, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Binary, arguments...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(c.Env, env, []string{"CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0"})
	if runtime.GOOS != "windows" {
		// Making certificates is half the cost of a command, and the socket is private.
		cmd.Env = append(cmd.Env, "TF_DISABLE_PLUGIN_TLS=1")
	}
	process.Isolate(cmd)
	// An interrupt lets the CLI write down what it has made.
	cmd.Cancel = func() error { return process.Interrupt(cmd) }
	cmd.WaitDelay = c.Limit
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		return Result{}, err
	}
	process.Kill(cmd)
	return Result{ExitCode: cmd.ProcessState.ExitCode(), Output: string(output)}, ctx.Err()
}

// emptyCLIConfig returns the environment entry that keeps a CLI in dir from
// reading the user's CLI configuration.
func emptyCLIConfig(dir string) (string, error) {
	cliConfig := filepath.Join(dir, "empty.tfrc")
	return "TF_CLI_CONFIG_FILE=" + cliConfig, os.WriteFile(cliConfig, nil, 0o600)
}

// StateFile returns where a run in dir keeps its state.
func StateFile(dir string) string { return filepath.Join(dir, "terraform.tfstate") }

// WriteProvider adds the provider block, secrets and all, to a scratch folder.
func (r Repro) WriteProvider(dir string, config scenario.Value, object *schema.Object) error {
	return os.WriteFile(filepath.Join(dir, "provider.tf"), []byte(r.providerTF(config, object)), 0o600)
}

// Run plays events in a scratch folder, up to the first that fails unexpectedly.
// An error means that the CLI gave no verdict. What the run made is left in StateFile.
func (r Repro) Run(ctx context.Context, cli CLI, dir string, events []trace.Event) ([]Result, error) {
	cliConfig, err := emptyCLIConfig(dir)
	if err := errors.Join(err, r.Write(dir)); err != nil {
		return nil, err
	}
	env := []string{cliConfig, "TF_CLI_ARGS=-no-color"}
	for i, secret := range r.Scenario.Secrets() {
		env = append(env, "TF_VAR_"+scenario.SecretVariable(i)+"="+secret)
	}
	var results []Result
	for i, event := range events {
		if arguments := initArguments(events, i); arguments != nil {
			if result, err := cli.run(ctx, dir, env, arguments...); err != nil {
				return nil, fmt.Errorf("init did not finish: %w", err)
			} else if result.ExitCode != 0 {
				return nil, fmt.Errorf("init failed: %s", firstError(result.Output))
			}
		}
		result, err := r.runEvent(ctx, cli, dir, env, event)
		if err != nil {
			return nil, err
		}
		// A state that an old version wrote may not fit the schema.
		if state, err := r.readState(dir); err == nil {
			result.Secrets = r.Resource.Shape().Secrets(state)
		}
		results = append(results, result)
		if result.Failed() && !event.Failed {
			break
		}
	}
	return results, nil
}

func (r Repro) runEvent(ctx context.Context, cli CLI, dir string, env []string, event trace.Event) (whole Result, err error) {
	if err := os.WriteFile(filepath.Join(dir, stepFile), []byte(strconv.Itoa(event.Step+1)), 0o600); err != nil {
		return whole, err
	}
	for i, arguments := range r.invocations(event) {
		if i > 0 && event.Jump == 0 {
			time.Sleep(trace.Pause)
		}
		if cli.SetClock != nil {
			cli.SetClock(event.Clock + time.Duration(i)*event.Jump)
		}
		result, err := cli.run(ctx, dir, env, arguments...)
		if err != nil {
			return whole, fmt.Errorf("%s did not finish: %w", arguments[0], err)
		}
		whole.ExitCode, whole.Output = result.ExitCode, whole.Output+result.Output
		if whole.Failed() {
			return whole, nil
		}
	}
	if event.Command == trace.Show {
		whole.State, err = r.readState(dir)
	}
	return whole, err
}

func (r Repro) readState(dir string) (cty.Value, error) {
	instances, err := statefile.Read(StateFile(dir))
	for _, instance := range instances {
		if instance.Type+"."+instance.Name == r.Address() {
			return ctyjson.Unmarshal(instance.Attributes, r.Resource.Type)
		}
	}
	return cty.NullVal(r.Resource.Type), err
}
