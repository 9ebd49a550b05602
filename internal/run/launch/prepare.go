package launch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/run/remote"
	"terraform.local/asplanned/internal/run/shim"
)

// A preparation is the work before one start of a CLI.
type preparation struct {
	command
	session    session
	invocation invocation
	stderr     io.Writer
}

// prepareCLI returns the environment in which to start a CLI in the working
// directory. With an error it must not be started.
func (s session) prepareCLI(cli cliconfig.CLI, args []string, stderr io.Writer) ([]string, error) {
	dir, err := workingDir()
	if err != nil {
		return nil, err
	}
	p := preparation{session: s, invocation: readInvocation(args), stderr: stderr}
	p.command = command{PID: os.Getpid(), CLI: cli, Subcommand: p.invocation.subcommand}
	p.DetailedExitCode = slices.Contains(p.invocation.flags, "detailed-exitcode")
	p.RootModule = followChdir(dir, p.invocation.chdir)
	p.DataDir = cliconfig.DataDir(p.RootModule)
	if p.Dir, err = os.MkdirTemp(s.Dir, commandDirPrefix); err != nil {
		return nil, err
	}
	entries, err := p.environmentEntries()
	if err != nil {
		p.Refusal = err.Error()
	}
	return environmentWith(entries...), errors.Join(err, p.save())
}

// followChdir resolves ".." as the system will, from a folder's real place.
func followChdir(from, chdir string) string {
	dir := chdir
	if !filepath.IsAbs(dir) {
		dir = from + string(filepath.Separator) + chdir
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return filepath.Clean(dir) // the CLI will say what is wrong with it
}

// environmentEntries does all that the command needs, and returns the variables to set for it.
func (p *preparation) environmentEntries() ([]string, error) {
	loaded, err := p.session.loadSettings(p.RootModule)
	if err != nil {
		return nil, err
	}
	if !p.invocation.needsWrapping() {
		return []string{guardEntry}, nil
	}
	p.Settings = loaded
	config, err := cliconfig.Load(p.CLI.Files()...)
	if err != nil {
		return nil, p.cannotWrap(fmt.Errorf("cannot read the CLI configuration: %w", err))
	}
	if err := p.checkRunsLocally(config); err != nil {
		return nil, p.cannotWrap(err)
	}
	providers, err := p.findProviders(config)
	if err != nil {
		return nil, p.cannotWrap(err)
	}

	p.ExpectsShims = p.invocation.plansOrApplies()
	entries := []string{guardEntry, pathEntryWith(linksDir(p.session.Dir))}
	if len(providers) == 0 {
		return append(entries, newEnclosingCLI(p.Dir, entries).entry()), nil
	}
	if name := cliconfig.OverridingFile(); name != "" && !exists(name) {
		say(p.stderr, "the CLI configuration file %s does not exist", name) // the CLI would have said so
	}
	entries = append(entries, shim.NewKey(), cliconfig.FileVariable+"="+filepath.Join(p.Dir, configName))
	entries = append(entries, config.TokenVariables()...)
	enclosing := newEnclosingCLI(p.Dir, entries)
	return append(entries, enclosing.entry()), p.installShims(providers, config, enclosing)
}

// cannotWrap is an error with routes or mends, and otherwise a notice before the CLI runs as it is.
func (p *preparation) cannotWrap(reason error) error {
	if changesBehaviour(p.Settings) {
		return fmt.Errorf("%w\nThe routes and mends in %s cannot take effect, so %s was not started", reason, p.Settings.Name, p.CLI)
	}
	say(p.stderr, "nothing is wrapped: %v", reason)
	return nil
}

func (p *preparation) checkRunsLocally(config cliconfig.Config) error {
	if p.Subcommand == "test" && slices.Contains(p.invocation.flags, "cloud-run") {
		return errors.New("with -cloud-run the tests run remotely, and so do their providers")
	}
	if !p.invocation.plansOrApplies() {
		return nil
	}
	workspace, ok := remote.FindWorkspace(p.DataDir)
	if !ok {
		return nil
	}
	isRemote, err := workspace.RunsRemotely(p.CLI, config)
	switch {
	case err != nil && changesBehaviour(p.Settings):
		return fmt.Errorf("cannot tell whether the workspace %s runs remotely: %w", workspace, err)
	case err != nil:
		say(p.stderr, "nothing is wrapped if the workspace %s runs remotely, which cannot be told: %v", workspace, err)
	case isRemote:
		return fmt.Errorf("the workspace %s runs remotely, and so do its providers. They can be wrapped in the execution mode \"local\"", workspace)
	}
	return nil
}

// The CLI configurations in a command's folder.
const (
	configName      = "cli.tfrc"
	plainConfigName = "without-shims.tfrc"
)

func (p *preparation) installShims(providers []provider, config cliconfig.Config, enclosing enclosingCLI) error {
	ours, err := p.ourProvider()
	if err != nil {
		return err
	}
	overrides := p.userOverrides(config)
	for i, found := range providers {
		dir := filepath.Join(p.Dir, fmt.Sprintf("%d-%s", i, found.address.Type))
		overrides[found.address.String()] = dir
		err := shim.Install(dir, p.session.Self, shim.Config{
			Address: found.address.String(), Type: found.address.Type, Version: found.version, Binary: found.binary, OurProvider: ours,
			CLI: string(p.CLI), Command: p.Subcommand, RootModule: p.RootModule, DataDir: p.DataDir, Settings: p.Settings,
			RunDir: p.session.Dir, CommandDir: p.Dir, UnsetEnv: enclosing.variables(), SetEnv: enclosing.Replaced,
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(p.Dir, configName), config.WithDevOverrides(overrides).Render(), 0o600),
		os.WriteFile(filepath.Join(p.Dir, plainConfigName), config.Render(), 0o600),
	)
}

// withdrawOverrides is called by each shim, when the CLI has read its configuration.
// A CLI that a provisioner starts by its full path inherits the name of that file,
// and must not find the shims of this module in it.
func withdrawOverrides(commandDir string) {
	_ = os.Rename(filepath.Join(commandDir, plainConfigName), filepath.Join(commandDir, configName)) // only the first succeeds
}

func overridesPending(commandDir string) bool {
	return exists(filepath.Join(commandDir, plainConfigName))
}

func shimHasStarted(commandDir string) bool {
	return exists(filepath.Join(commandDir, configName)) && !overridesPending(commandDir)
}

// ourProvider returns the provider that serves routes, or "" if there are none.
func (p *preparation) ourProvider() (string, error) {
	if len(p.Settings.Routes) == 0 {
		return "", nil
	}
	name := filepath.Join(filepath.Dir(p.session.Self), "terraform-provider-asplanned")
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	if _, err := os.Stat(name); err != nil {
		return "", fmt.Errorf("%s: a route needs %s. Put it there from the archive that asplanned came in", p.Settings.Routes[0].Where, name)
	}
	return name, nil
}
