package launch

import (
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"terraform.local/asplanned/internal/files/disk"
)

// An Invocation is what a CLI's arguments ask of it.
type Invocation struct {
	// Subcommand is empty for a request for help or for the version.
	Subcommand string
	// Chdir is the value of -chdir, or empty.
	Chdir string
	// Flags are the subcommand's, in order, after those from TF_CLI_ARGS.
	Flags []Flag
	// Operand is the first argument after the flags, such as a saved plan.
	Operand string
}

// A Flag is one option of a subcommand.
type Flag struct {
	// Name has no dashes. Value is "true" for a flag that stands alone.
	Name, Value string
}

func (f Flag) String() string { return "-" + f.Name + "=" + f.Value }

// valueFlags are those that may be followed by their value, as in -var a=1.
var valueFlags = []string{
	"backup", "cloud-run", "deprecation", "exclude", "exclude-file", "filter", "generate-config-out", "invoke",
	"json-into", "junit-xml", "lock-timeout", "out", "parallelism", "replace", "state", "state-out", "target",
	"target-file", "test-directory", "var", "var-file",
}

// ReadInvocation reads a CLI's arguments, and those that it takes from the environment.
func ReadInvocation(args []string, getenv func(string) string) Invocation {
	var in Invocation
	for len(args) > 0 && in.Subcommand == "" {
		if dir, ok := strings.CutPrefix(args[0], "-chdir="); ok {
			in.Chdir = dir
		} else if isHelp(args[0]) || args[0] == "version" {
			return in
		} else if !strings.HasPrefix(args[0], "-") {
			in.Subcommand = args[0]
		}
		args = args[1:]
	}
	if slices.ContainsFunc(args, isHelp) {
		return Invocation{Chdir: in.Chdir}
	}
	// The CLI reads these with the same library, and complains itself if they are not valid.
	forSubcommand, _ := shellwords.Parse(getenv("TF_CLI_ARGS_" + strings.ReplaceAll(in.Subcommand, "-", "_")))
	forAll, _ := shellwords.Parse(getenv("TF_CLI_ARGS"))
	in.readFlags(slices.Concat(forSubcommand, forAll, args))
	return in
}

func isHelp(arg string) bool {
	return slices.Contains([]string{"-h", "-help", "--help", "-v", "-version", "--version"}, arg)
}

func (in *Invocation) readFlags(args []string) {
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch {
		case args[i] == "--":
			continue
		case !strings.HasPrefix(args[i], "-"):
			if in.Operand == "" {
				in.Operand = args[i]
			}
			continue
		case hasValue:
		case slices.Contains(valueFlags, name) && i+1 < len(args):
			i++
			value = args[i]
		default:
			value = "true"
		}
		in.Flags = append(in.Flags, Flag{name, value})
	}
}

// Value returns that of the last flag with a name, or "".
func (in Invocation) Value(name string) string {
	for _, flag := range slices.Backward(in.Flags) {
		if flag.Name == name {
			return flag.Value
		}
	}
	return ""
}

// IsOn reports whether a flag is given, and not as false.
func (in Invocation) IsOn(name string) bool {
	return !slices.Contains([]string{"", "false", "0", "f", "F", "FALSE", "False"}, in.Value(name))
}

// unwrappedSubcommands start no provider, or ask one only for its schema. The list
// is of these, so that a subcommand of a later CLI is wrapped.
var unwrappedSubcommands = []string{
	"", "env", "fmt", "force-unlock", "get", "init", "login", "logout", "metadata", "modules",
	"output", "providers", "show", "stacks", "state", "taint", "untaint", "workspace",
}

func (in Invocation) needsWrapping() bool {
	return !slices.Contains(unwrappedSubcommands, in.Subcommand)
}

// Applies reports whether the subcommand is one that applies a plan.
func (in Invocation) Applies() bool { return in.Subcommand == "apply" || in.Subcommand == "destroy" }

// SavedPlan returns the file that an apply is given, or "".
func (in Invocation) SavedPlan(rootModule string) string {
	if name := absolute(rootModule, in.Operand); in.Subcommand == "apply" && in.Operand != "" && disk.HasEntry(name) {
		return name
	}
	return ""
}

// checksConstraints reports whether the CLI would hold the lock file against the
// configuration on disk. A saved plan brings a configuration of its own.
func (in Invocation) checksConstraints(rootModule string) bool {
	return in.SavedPlan(rootModule) == "" && !slices.Contains([]string{"validate", "test", "show"}, in.Subcommand)
}

// plansOrApplies tells the subcommands that a remote workspace would run on its own machines.
func (in Invocation) plansOrApplies() bool {
	return slices.Contains([]string{"plan", "apply", "destroy", "refresh", "query"}, in.Subcommand)
}
