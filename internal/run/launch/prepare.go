package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/files/lockfile"
	"terraform.local/asplanned/internal/files/memfile"
	"terraform.local/asplanned/internal/run/remote"
	"terraform.local/asplanned/internal/run/shim"
	"terraform.local/asplanned/internal/settings"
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
	// mendsBehindWrapper is set if there are routes or mends, and the program is not the CLI itself.
	mendsBehindWrapper bool
	// secrets holds the CLI's configuration, if that must not be on disk.
	secrets *memfile.File
}

// prepare does all that a start of a CLI needs. With an error it must not be started.
func (s *Session) prepare(start Start) (*preparation, error) {
	command := Command{CLI: start.CLI, Invocation: ReadInvocation(start.Args, start.Getenv)}
	p := &preparation{Command: command, session: s, start: start}
	dir, err := workingDir()
	if err != nil {
		return p, err
	}
	p.RootModule = followChdir(dir, p.Invocation.Chdir)
	p.DataDir = cliconfig.DataDir(p.RootModule)
	if p.dir, err = os.MkdirTemp(s.Dir, commandDirPrefix); err != nil {
		return p, err
	}
	p.env = environmentWith(start.Env...)
	return p, p.wrap()
}

func (p *preparation) close() {
	if p.secrets != nil {
		p.secrets.Close()
	}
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

// wrap does all that the command needs, and adds to its environment.
func (p *preparation) wrap() error {
	guard, err := p.findSettings()
	if err != nil {
		return err
	}
	if !p.Invocation.needsWrapping() && !p.start.ForSchemas {
		p.env = append(p.env, guard...)
		return nil
	}
	config, err := cliconfig.Load(p.CLI.Name.Files()...)
	if err != nil {
		return p.cannotWrap(fmt.Errorf("cannot read the CLI configuration: %w", err))
	}
	if err := p.checkRunsLocally(config); err != nil {
		return p.cannotWrap(err)
	}
	providers, err := p.findProviders(config)
	if err != nil {
		return p.cannotWrap(err)
	}
	p.mendsBehindWrapper = changesBehaviour(p.Settings) && p.CLI.IsWrapper()
	if err := p.checkInstalled(providers); err != nil {
		return err
	}
	if err := p.session.linkCLIsOnPath(nil); err != nil {
		return err
	}
	p.Wrapped = true
	entries := []string{pathEntryWith(linksDir(p.session.Dir))}
	if p.mustFail == "" {
		entries = append(entries, guard...)
	}
	if len(providers) == 0 || hasSecrets(config) && p.provisionsWithout(providers) {
		p.env = slices.Concat(p.env, entries, []string{newEnclosingCLI(p.dir, entries).entry()})
		return nil
	}
	return p.installShims(providers, config, entries)
}

// findSettings loads those of the root module, and returns the guard's entry if there are any.
func (p *preparation) findSettings() (guard []string, err error) {
	options := p.session.Options
	dir, isKnown := options.unitDir(p.RootModule)
	if isKnown {
		p.UnitDir = dir
	}
	found, err := options.loadSettings(dir)
	if err != nil {
		return nil, err
	}
	if p.Invocation.needsWrapping() {
		if !isKnown && options.mayMeetSettings() {
			return nil, fmt.Errorf("cannot tell which Terragrunt unit %s is a copy of, and so which settings it has.\n"+
				"Leave out --download-dir, or start `asplanned run -- terragrunt` in a folder above the unit",
				p.RootModule)
		}
		p.Settings, p.SharedSettings = found.merged, found.shared
		p.Notices = slices.Concat(found.notices, options.ignoredSettings(p.RootModule, p.DataDir, found.paths))
	}
	p.SettingsFile = cmp.Or(found.merged.Name, options.ShortName(filepath.Join(dir, settings.FileName)))
	if found.merged.Name == "" {
		return nil, nil
	}
	return []string{guardEntry}, nil
}

// provisionsWithout reports whether a provisioner may run although none of these providers is started,
// as with a lock file that is out of date. No shim would take the secrets out of its reach.
func (p *preparation) provisionsWithout(providers []provider) bool {
	used := lockfile.UsedProviders(p.CLI.Name, p.RootModule, p.DataDir)
	return !slices.ContainsFunc(providers, func(found provider) bool { return used[found.address] }) &&
		lockfile.HasProvisioner(p.CLI.Name, p.RootModule, p.DataDir)
}

// cannotWrap is an error with routes or mends, and otherwise a notice before the CLI runs as it is.
func (p *preparation) cannotWrap(reason error) error {
	if changesBehaviour(p.Settings) {
		return p.refusal(reason)
	}
	say(p.start.Stderr, "nothing is wrapped: %v", reason)
	return nil
}

func (p *preparation) refusal(reason error) error {
	return fmt.Errorf("%w\nThe routes and mends in %s cannot take effect, so %s was not started",
		reason, p.Settings.Name, p.CLI.Name)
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
		say(p.start.Stderr, "nothing is wrapped if the workspace %s runs remotely, which cannot be told: %v",
			workspace, err)
	case isRemote:
		return fmt.Errorf("the workspace %s runs remotely, and so do its providers. "+
			"They can be wrapped in the execution mode \"local\"", workspace)
	}
	return nil
}

// installShims leads the CLI to a shim for each provider. entries are the other variables to set for it.
func (p *preparation) installShims(providers []provider, config cliconfig.Config, entries []string) error {
	ours, err := p.ourProvider()
	if err != nil {
		return err
	}
	if name := cliconfig.OverridingFile(); name != "" && !disk.HasEntry(name) {
		say(p.start.Stderr, "the CLI configuration file %s does not exist", name) // the CLI would have said so
	}
	entries = append(entries, cliconfig.FileVariable+"="+filepath.Join(p.dir, configName))
	enclosing := newEnclosingCLI(p.dir, entries)
	enclosing.RootModule = p.RootModule
	enclosing.KeepsOverrides = p.mendsBehindWrapper
	p.env = slices.Concat(p.env, entries, []string{enclosing.entry()})

	overrides := p.userOverrides(config)
	for i, found := range providers {
		dir := filepath.Join(p.dir, fmt.Sprintf("%d-%s", i, found.address.Type))
		overrides[found.address.String()] = dir
		p.Providers = append(p.Providers, found.address.Type)
		err := shim.Install(dir, p.session.self, shim.Config{
			Address: found.address.String(), Type: found.address.Type, Version: found.version,
			Binary: found.binary, OurProvider: ours,
			Command: p.Invocation.Subcommand, Settings: p.Settings,
			Destroys:   p.Invocation.Subcommand == "destroy" || p.Invocation.IsOn("destroy"),
			CommandDir: p.dir, Socket: filepath.Join(p.dir, socketName),
			KeeperSocket: p.keeperSocket(), Replays: p.inheritSchemas(found),
			UnsetEnv: enclosing.variables(), SetEnv: enclosing.Replaced,
		})
		if err != nil {
			return err
		}
	}
	wrapped := config.WithDevOverrides(overrides)
	if !enclosing.KeepsOverrides {
		// A CLI that a provisioner starts by its full path must not find the shims of this module.
		return p.writeConfigs(wrapped, config)
	}
	if err := p.writeConfigs(wrapped, wrapped); err != nil {
		return err
	}
	return p.checkWrapperKeepsConfig(config, overrides)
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
		return "", fmt.Errorf("%s: a route needs %s. Put it there from the archive that asplanned came in",
			p.Settings.Routes[0].Origin, name)
	}
	return name, nil
}
