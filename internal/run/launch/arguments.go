package launch

import (
	"os"
	"slices"
	"strings"
)

// An invocation is what a CLI's arguments ask of it.
type invocation struct {
	// subcommand is empty for a request for help or for the version.
	subcommand string
	chdir      string
	// flags are the subcommand's, also those from TF_CLI_ARGS, without dashes and values.
	flags []string
	// operand is the last argument, unless that is a flag or a flag's file.
	operand string
}

// fileFlags are those of apply that may be followed by a file's name.
var fileFlags = []string{"var-file", "state", "state-out", "backup"}

func readInvocation(args []string) invocation {
	var in invocation
	for i, arg := range args {
		switch {
		case slices.Contains([]string{"-h", "-help", "--help", "-v", "-version", "--version"}, arg):
			return invocation{chdir: in.chdir}
		case in.subcommand != "":
			in.addFlag(arg)
			in.operand = ""
			if !strings.HasPrefix(arg, "-") && !slices.Contains(fileFlags, strings.TrimLeft(args[i-1], "-")) {
				in.operand = arg
			}
		case strings.HasPrefix(arg, "-chdir="):
			in.chdir = strings.TrimPrefix(arg, "-chdir=")
		case !strings.HasPrefix(arg, "-"):
			in.subcommand = arg
		}
	}
	for _, arg := range strings.Fields(os.Getenv("TF_CLI_ARGS") + " " + os.Getenv("TF_CLI_ARGS_"+in.subcommand)) {
		in.addFlag(arg)
	}
	if in.subcommand == "version" {
		in.subcommand = ""
	}
	return in
}

func (in *invocation) addFlag(arg string) {
	if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "-") {
		in.flags = append(in.flags, strings.TrimLeft(name, "-"))
	}
}

// unwrappedSubcommands start no provider, or ask one only for its schema. The list
// is of these, so that a subcommand of a later CLI is wrapped.
var unwrappedSubcommands = []string{
	"", "env", "fmt", "force-unlock", "get", "init", "login", "logout", "metadata", "modules",
	"output", "providers", "show", "stacks", "state", "taint", "untaint", "workspace",
}

func (in invocation) needsWrapping() bool {
	return !slices.Contains(unwrappedSubcommands, in.subcommand)
}

// checksConstraints reports whether the CLI would hold the lock file against the
// configuration on disk. A saved plan brings a configuration of its own.
func (in invocation) checksConstraints(rootModule string) bool {
	appliesSavedPlan := in.subcommand == "apply" && in.operand != "" && exists(absolute(rootModule, in.operand))
	return !appliesSavedPlan && in.subcommand != "validate" && in.subcommand != "test"
}

// plansOrApplies tells the subcommands that a remote workspace would run on its own machines.
func (in invocation) plansOrApplies() bool {
	return slices.Contains([]string{"plan", "apply", "destroy", "refresh", "query"}, in.subcommand)
}
