package launch

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/run/shim"
)

// A link is this program under a CLI's name. An outer tool starts it, in whatever
// folder, and it wraps the real CLI there. It lies beside the link as JSON.
type link struct {
	Session session
	// Target is the real CLI: a path, or a name to look up on PATH.
	Target string
}

const linkSuffix = ".asplanned-link"

// linksDir is the folder that comes first on PATH.
func linksDir(runDir string) string { return filepath.Join(runDir, "bin") }

// linkCLIsOnPath makes links only for the CLIs that exist, since Terragrunt picks tofu if it finds one.
func (s session) linkCLIsOnPath() error {
	problems := []error{os.Mkdir(linksDir(s.Dir), 0o700)}
	for _, cli := range []cliconfig.CLI{cliconfig.Terraform, cliconfig.OpenTofu} {
		if _, err := findProgram(string(cli)); err == nil {
			_, err := s.makeLink(linksDir(s.Dir), string(cli))
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}

func (s session) makeLink(dir, target string) (string, error) {
	name := filepath.Join(dir, withoutExe(filepath.Base(target)))
	encoded, err := json.Marshal(link{Session: s, Target: target})
	if err != nil {
		return "", err
	}
	if err := errors.Join(os.WriteFile(name+linkSuffix, encoded, 0o600), shim.Link(s.Self, name)); err != nil {
		return "", err
	}
	return exec.LookPath(name)
}

func withoutExe(name string) string { return strings.TrimSuffix(name, ".exe") }

// These tell Terragrunt which CLI to run, so their values are worth a closer look.
var (
	cliFlags     = []string{"--tf-path", "-tf-path", "--terragrunt-tfpath", "-terragrunt-tfpath"}
	cliVariables = []string{"TG_TF_PATH", "TERRAGRUNT_TFPATH"}
)

// redirectToLinks puts the links first on an outer tool's PATH, and a link in the
// place of each CLI that an argument or a variable names by its path.
func (s session) redirectToLinks(cmd *exec.Cmd) error {
	var problems []error
	redirect := func(value string, expectCLI bool) string {
		program, ok := namedCLI(value, expectCLI)
		if !ok {
			return value
		}
		dir, err := os.MkdirTemp(s.Dir, "link")
		if err == nil {
			value, err = s.makeLink(dir, absolute(s.StartDir, program))
		}
		problems = append(problems, err)
		return value
	}
	args := slices.Clone(cmd.Args)
	for i := 1; i < len(args); i++ {
		if name, value, ok := strings.Cut(args[i], "="); ok {
			args[i] = name + "=" + redirect(value, slices.Contains(cliFlags, name) || slices.Contains(cliVariables, name))
		} else {
			args[i] = redirect(args[i], slices.Contains(cliFlags, args[i-1]))
		}
	}
	env := environmentWith(pathEntryWith(linksDir(s.Dir)))
	for i, entry := range env {
		if name, value, ok := strings.Cut(entry, "="); ok {
			env[i] = name + "=" + redirect(value, slices.Contains(cliVariables, name))
		}
	}
	cmd.Args, cmd.Env = args, env
	return errors.Join(problems...)
}

// namedCLI returns the CLI that a text names. Unless one is expected there, only a path with a CLI's name counts.
func namedCLI(text string, expected bool) (program string, ok bool) {
	isPath := filepath.Base(text) != text
	hasLinkOnPath := text == string(cliconfig.Terraform) || text == string(cliconfig.OpenTofu)
	if hasLinkOnPath || !expected && !isPath {
		return "", false
	}
	program, err := findProgram(text)
	if err != nil {
		return "", false
	}
	if expected {
		_, ok = identify(program)
	} else {
		_, ok = identifyByName(program)
	}
	return program, ok
}

// findOwnLink needs no variable, since a tool may start the CLI with an environment of its own.
func findOwnLink() (l link, ok bool) {
	// On Windows a link is a copy, and so it is the executable itself.
	for _, find := range []func() (string, error){func() (string, error) { return exec.LookPath(os.Args[0]) }, os.Executable} {
		if name, err := find(); err == nil && readJSON(withoutExe(name)+linkSuffix, &l) == nil {
			return l, true
		}
	}
	return l, false
}

// run becomes the real CLI. It fails with exit code 1, because an outer tool may
// take 2 for a plan with changes.
func (l link) run(args []string) int {
	removeFromPath(linksDir(l.Session.Dir))
	program, err := findProgram(l.Target)
	var env []string
	if err == nil {
		env, err = l.environment(program, args)
	}
	exitCode := 0
	if err == nil {
		exitCode, err = become(program, args, env)
	}
	if err != nil {
		say(os.Stderr, "%v", err)
		return 1
	}
	return exitCode
}

func (l link) environment(program string, args []string) ([]string, error) {
	enclosing, isNested := findEnclosingCLI()
	switch {
	case !isNested:
		cli, _ := identify(program)
		return l.Session.prepareCLI(cmp.Or(cli, cliconfig.Terraform), args, os.Stderr)
	case overridesPending(enclosing.CommandDir):
		// No provider has started, so this is not a provisioner. A version manager's
		// shim is looking on PATH for the CLI that we have already prepared.
	default:
		enclosing.leave()
	}
	return os.Environ(), nil
}
