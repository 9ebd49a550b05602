package launch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/lockfile"
)

// This file stops a CLI that would run without its routes and mends, before it has written anything.

// stopFlag is one that no CLI knows. An outer tool gets it in TF_CLI_ARGS_apply and its like, and a link
// takes it out again. So a CLI that has missed the links refuses to start, and quotes it.
const stopFlag = "-stopped-by-asplanned:this-CLI-is-not-wrapped,so-it-would-run-without-its-routes-and-mends"

var stopVariables = []string{
	"TF_CLI_ARGS_plan", "TF_CLI_ARGS_apply", "TF_CLI_ARGS_destroy",
	"TF_CLI_ARGS_refresh", "TF_CLI_ARGS_import", "TF_CLI_ARGS_test",
}

func stopEntries() []string {
	var entries []string
	for _, name := range stopVariables {
		entries = append(entries, name+"="+stopFlag+" "+os.Getenv(name))
	}
	return entries
}

func removeStopFlags() {
	for _, name := range stopVariables {
		before, after, found := strings.Cut(os.Getenv(name), stopFlag+" ")
		switch {
		case !found:
		case before+after == "":
			os.Unsetenv(name)
		default:
			os.Setenv(name, before+after)
		}
	}
}

// checkInstalled requires a shim for each provider that the settings concern. The CLI itself
// would refuse to go on without it, but a wrapper may run init first.
func (p *preparation) checkInstalled(wrapped []provider) error {
	if !p.mendsBehindWrapper {
		return nil
	}
	for address := range lockfile.UsedProviders(p.CLI.Name, p.RootModule, p.DataDir) {
		hasShim := slices.ContainsFunc(wrapped, func(found provider) bool { return found.address.Type == address.Type })
		if isBuiltIn := address.Type == "terraform"; !hasShim && !isBuiltIn && p.settingsConcern(address) {
			return p.refusal(fmt.Errorf("%s is not installed as the configuration needs it. Run `%s init`",
				address.ForDisplay(), p.CLI.Name))
		}
	}
	return nil
}

// checkWrapperKeepsConfig finds out whether a script or a version manager lets our configuration reach
// the CLI behind it. It asks for the version, under a configuration with a mistake that the CLI quotes.
func (p *preparation) checkWrapperKeepsConfig(config cliconfig.Config, overrides map[string]string) error {
	const mistake = "asplanned!probe"
	if p.session.checkedWrapper == p.CLI.Program {
		return nil
	}
	// A script may do more than it is asked to. Without providers it can change nothing.
	nowhere := map[string]string{}
	for source := range overrides {
		nowhere[source] = p.dir
	}
	name := filepath.Join(p.dir, "probe.tfrc")
	content := fmt.Appendf(config.WithoutSecrets().WithDevOverrides(nowhere).Render(), "host %q {}\n", mistake)
	if err := os.WriteFile(name, content, 0o600); err != nil {
		return err
	}
	var output strings.Builder
	cmd := exec.Command(p.CLI.Program, "version")
	cmd.Env = slices.Concat(p.env, []string{cliconfig.FileVariable + "=" + name, "CHECKPOINT_DISABLE=1"})
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	exitCode, err := p.session.watcher.run(cmd)
	switch {
	case strings.Contains(output.String(), mistake):
		p.session.checkedWrapper = p.CLI.Program
		return nil
	case err != nil:
		return err
	case exitCode != 0:
		return p.refusal(fmt.Errorf("`%s version` ended with exit code %d:\n%s",
			p.CLI.Program, exitCode, strings.TrimSpace(output.String())))
	}
	return p.refusal(fmt.Errorf("%s does not pass %s on to the CLI, as when a version manager sets that variable\n"+
		"or a script starts a container. Set it before `asplanned run`, and give that the real CLI's path",
		p.CLI.Program, cliconfig.FileVariable))
}

// holdOffOrphan is for a wrapper that a signal has ended just after it started the CLI. Without our
// configuration that CLI would go on unwrapped. So the file stays for a moment, and leads to no provider.
func (p *preparation) holdOffOrphan() {
	if !p.mendsBehindWrapper || !p.session.watcher.interrupted.Load() || !awaitsFirstShim(p.dir) {
		return
	}
	entries, _ := os.ReadDir(p.dir) // it was there a moment ago
	for _, entry := range entries {
		if entry.IsDir() {
			os.RemoveAll(filepath.Join(p.dir, entry.Name()))
		}
	}
	time.Sleep(3 * time.Second)
}
