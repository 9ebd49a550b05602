package launch

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/lockfile"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/settings"
)

// A CLI is a Terraform or an OpenTofu that can be started.
type CLI struct {
	Name cliconfig.CLI
	// Program is its path, or that of a version manager's shim.
	Program string
}

// Bare returns the CLI behind the wrapper of GitHub's setup-terraform or setup-opentofu, for commands of
// our own. That wrapper turns exit code 2 into 0, and publishes all that is printed as the step's output.
func (c CLI) Bare() CLI {
	if program, err := exec.LookPath(c.Program + "-bin"); err == nil {
		c.Program = program
	}
	return c
}

// Streams are a command's standard streams. A nil one is the null device.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Start says how to run a CLI once, in the working directory.
type Start struct {
	CLI  CLI
	Args []string
	// Env holds NAME=VALUE entries that are added to this process's environment.
	Env []string
	Streams
	// ForSchemas wraps a subcommand that only asks providers for their schemas, such as `show`, and keeps those.
	// After another command of the session it gets that one's, with which a plan has been made or applied.
	ForSchemas bool
}

// A Command is one start of a CLI that has ended.
type Command struct {
	CLI        CLI
	Invocation Invocation
	RootModule string
	DataDir    string
	// UnitDir is the user's own folder: RootModule, or the unit of which that is Terragrunt's copy. It may be empty.
	UnitDir string
	// Settings is empty for a subcommand that runs unwrapped.
	Settings settings.File
	// SettingsFile is the one to which a new block belongs. It need not exist. SharedSettings names those
	// above the root module, which other modules may use too. All are as Options.ShortName gives them.
	SettingsFile   string
	SharedSettings []string
	// Notices say which settings were loaded or left out, where the user may not expect that.
	Notices []string
	// Providers holds the type of each that has a shim, such as "aws".
	Providers []string
	// Wrapped is set if the CLI was told to start its providers through shims.
	Wrapped  bool
	ExitCode int
	// Problem says why the command ran without routes or mends that it should have had. It is empty if it did not.
	Problem string
	// Warning says that nothing was wrapped although it should have been, or is empty.
	Warning string
}

// Failed tells an error from the exit code with which -detailed-exitcode reports changes.
func (c Command) Failed() bool {
	const hasChanges = 2
	return c.ExitCode != 0 && (c.ExitCode != hasChanges || !c.Invocation.IsOn("detailed-exitcode"))
}

// GobEncode uses JSON, which is the form in which the settings can always travel.
func (c Command) GobEncode() ([]byte, error) { return json.Marshal(c) }

// GobDecode is the inverse of GobEncode.
func (c *Command) GobDecode(encoded []byte) error { return json.Unmarshal(encoded, c) }

// RunCLI runs a CLI to its end, with its providers behind shims. An error means that it was not started.
func (s *Session) RunCLI(start Start) (Command, record.Recording, error) {
	p, err := s.prepare(start)
	defer p.close()
	if err != nil {
		return p.Command, record.Recording{}, err
	}
	listener, err := record.Listen[record.Entry](filepath.Join(p.dir, socketName))
	if err != nil {
		return p.Command, record.Recording{}, fmt.Errorf("cannot make a socket in the temporary folder: %w", err)
	}
	defer p.startKeeper()()
	cmd := exec.Command(start.CLI.Program, start.Args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.env, start.Stdin, start.Stdout, start.Stderr
	p.ExitCode, err = s.watcher.run(cmd)
	p.holdOffOrphan()
	recording := record.NewRecording(listener.Close())
	s.lastCommandDir = p.dir
	recording.LoadSchemas(p.dir, start.ForSchemas)
	if err == nil && !p.Failed() {
		p.Problem, p.Warning = p.mustFail, p.missedShims()
		if p.Problem == "" && changesBehaviour(p.Settings) {
			p.Problem, p.Warning = p.Warning, ""
		}
	}
	return p.Command, recording, err
}

// socketName is where the shims of a command send their records, in its folder.
const socketName = "records"

// NothingWrapped starts a warning that the command ran as it would have without asplanned.
const NothingWrapped = "WARNING: nothing was wrapped, so no diagnosis, route or mend was in effect.\n"

// missedShims notices a CLI that has succeeded without our overrides.
func (p *preparation) missedShims() string {
	if !p.Wrapped || !p.Invocation.plansOrApplies() || shimHasStarted(p.dir) {
		return ""
	}
	// A CLI need not start a provider that is locked but has no resource.
	locks, _ := lockfile.Read(p.RootModule)
	used := lockfile.UsedProviders(p.CLI.Name, p.RootModule, p.DataDir)
	if !slices.ContainsFunc(locks, func(lock lockfile.Lock) bool { return used[lock.Provider] }) {
		return ""
	}
	return fmt.Sprintf(NothingWrapped+"`%s` in %s started no provider through asplanned. If the CLI is a script that\n"+
		"runs init, starts a container or sets TF_CLI_CONFIG_FILE, put `asplanned run` inside it.",
		p.Invocation.Subcommand, p.RootModule)
}

// Getenv returns a variable as the CLI will see it.
func (start Start) Getenv(name string) string {
	for _, entry := range slices.Backward(start.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}
