package launch

import (
	"io"
	"slices"

	"terraform.local/asplanned/internal/files/lockfile"
)

// hasFailed tells an error from the exit code with which -detailed-exitcode reports changes.
func hasFailed(exitCode int, commands []command) bool {
	const hasChanges = 2
	if exitCode == hasChanges {
		return !slices.ContainsFunc(commands, func(c command) bool { return c.DetailedExitCode })
	}
	return exitCode != 0
}

// sayRefusals prints why routes or mends have not taken effect, and reports whether there was such a case.
func sayRefusals(stderr io.Writer, commands []command, failed bool) bool {
	var reasons []string
	for _, c := range commands {
		if c.Refusal != "" {
			reasons = append(reasons, c.Refusal)
		}
		if c.MustFail != "" && !failed {
			reasons = append(reasons, c.MustFail)
		}
	}
	slices.Sort(reasons)
	for _, reason := range slices.Compact(reasons) {
		say(stderr, "%s", reason)
	}
	return len(reasons) > 0
}

const nothingWrapped = "WARNING: nothing was wrapped, so no diagnosis, route or mend was in effect.\n"

// warnIfNoCLI notices an outer tool that has not gone through our links.
func warnIfNoCLI(stderr io.Writer, tool string, commands []command) {
	if !slices.ContainsFunc(commands, func(c command) bool { return c.Subcommand != "" }) {
		say(stderr, nothingWrapped+"%s ran no terraform or tofu command through PATH. If it is set up with the CLI's full path,\n"+
			"give it that path as an argument or in a variable instead, as with Terragrunt's --tf-path.", tool)
	}
}

// warnIfNoShim notices a CLI that has succeeded without our overrides.
func warnIfNoShim(stderr io.Writer, commands []command) {
	for _, c := range commands {
		if !c.ExpectsShims || shimHasStarted(c.Dir) {
			continue
		}
		// A CLI need not start a provider that is locked but has no resource.
		locks, _ := lockfile.Read(c.RootModule)
		used := lockfile.UsedProviders(c.CLI, c.RootModule, c.DataDir)
		if slices.ContainsFunc(locks, func(lock lockfile.Lock) bool { return used[lock.Provider] }) {
			say(stderr, nothingWrapped+"`%s` in %s started no provider through asplanned. If the CLI is a script that\n"+
				"runs init, starts a container or sets TF_CLI_CONFIG_FILE, put `asplanned run` inside it.", c.Subcommand, c.RootModule)
		}
	}
}
