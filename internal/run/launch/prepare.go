package launch

import (
	"errors"
	"fmt"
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
	Command
	session *Session
	start   Start
	// dir is this command's own folder within the session's.
	dir string
	// env is the CLI's whole environment.
	env []string
	// mustFail is set if a provider was left unwrapped, despite routes or mends, for
	// the CLI to reject. It is the error for the case that the CLI does not.
	mustFail string
}

// prepare does all that a start of a CLI needs. With an error it must not be started.
func (s *Session) prepare(start Start) (*preparation, error) {
	p := &preparation{Command: Command{CLI: start.CLI, Invocation: ReadInvocation(start.Args, start.Getenv)}, session: s, start: start}
	dir, err := workingDir()
	if err != nil {
		return p, err
	}
	p.RootModule = followChdir(dir, p.Invocation.Chdir)
	p.DataDir = cliconfig.DataDir(p.RootModule)
	if p.dir, err = os.MkdirTemp(s.Dir, commandDirPrefix); err != nil {
		return p, err
	}
	entries, err := p.environmentEntries()
	p.env = environmentWith(slices.Concat(start.Env, entries)...)
	return p, err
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
	if p.Invocation.needsWrapping() {
		p.Settings = loaded
	} else if !p.start.ForSchemas {
		return []string{guardEntry}, nil
	}
	config, err := cliconfig.Load(p.CLI.Name.Files()...)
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

	if err := p.session.linkCLIsOnPath(nil); err != nil {
		return nil, err
	}
	p.Wrapped = true
	entries := []string{guardEntry, pathEntryWith(linksDir(p.session.Dir))}
	if len(providers) == 0 {
		return append(entries, newEnclosingCLI(p.dir, entries).entry()), nil
	}
	if name := cliconfig.OverridingFile(); name != "" && !exists(name) {
		say(p.start.Stderr, "the CLI configuration file %s does not exist", name) // the CLI would have said so
	}
	entries = append(entries, cliconfig.FileVariable+"="+filepath.Join(p.dir, configName))
	entries = append(entries, config.TokenVariables()...)
	enclosing := newEnclosingCLI(p.dir, entries)
	return append(entries, enclosing.entry()), p.installShims(providers, config, enclosing)
}

// cannotWrap is an error with routes or mends, and otherwise a notice before the CLI runs as it is.
func (p *preparation) cannotWrap(reason error) error {
	if changesBehaviour(p.Settings) {
		return fmt.Errorf("%w\nThe routes and mends in %s cannot take effect, so %s was not started", reason, p.Settings.Name, p.CLI.Name)
	}
	say(p.start.Stderr, "nothing is wrapped: %v", reason)
	return nil
}

func (p *preparation) checkRunsLocally(config cliconfig.Config) error {
	if p.Invocation.Subcommand == "test" && p.Invocation.IsOn("cloud-run") {
		return errors.New("with -cloud-run the tests run remotely, and so do their providers")
	}
	if !p.Invocation.plansOrApplies() {
		return nil
	}
	workspace, ok := remote.FindWorkspace(p.DataDir)
	if !ok {
		return nil
	}
	isRemote, err := workspace.RunsRemotely(p.CLI.Name, config)
	switch {
	case err != nil && changesBehaviour(p.Settings):
		return fmt.Errorf("cannot tell whether the workspace %s runs remotely: %w", workspace, err)
	case err != nil:
		say(p.start.Stderr, "nothing is wrapped if the workspace %s runs remotely, which cannot be told: %v", workspace, err)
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
		dir := filepath.Join(p.dir, fmt.Sprintf("%d-%s", i, found.address.Type))
		overrides[found.address.String()] = dir
		err := shim.Install(dir, p.session.self, shim.Config{
			Address: found.address.String(), Type: found.address.Type, Version: found.version, Binary: found.binary, OurProvider: ours,
			Command: p.Invocation.Subcommand, Settings: p.Settings, CommandDir: p.dir, Socket: filepath.Join(p.dir, socketName),
			KeeperSocket: p.keeperSocket(), Replays: p.inheritSchemas(found),
			UnsetEnv: enclosing.variables(), SetEnv: enclosing.Replaced,
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(p.dir, configName), config.WithDevOverrides(overrides).Render(), 0o600),
		os.WriteFile(filepath.Join(p.dir, plainConfigName), config.Render(), 0o600),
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
	name := filepath.Join(filepath.Dir(p.session.self), "terraform-provider-asplanned")
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	if _, err := os.Stat(name); err != nil {
		return "", fmt.Errorf("%s: a route needs %s. Put it there from the archive that asplanned came in", p.Settings.Routes[0].Origin, name)
	}
	return name, nil
}
