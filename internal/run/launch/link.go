package launch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/run/shim"
)

// A Link is this program under a CLI's name. An outer tool starts it, in whatever
// folder, and it runs the real CLI there. It lies beside the link as JSON.
type Link struct {
	Options Options
	// Task is for the caller of RunTool to fill and to read.
	Task json.RawMessage
	// SessionDir is the folder of the session that made the link, and empty for a standing one.
	SessionDir string
	// Target is the real CLI: a path, or a name to look up on PATH.
	Target string
}

// FindProgram looks a command up as the user's shell would. It returns a CLI without a name for any other tool.
func FindProgram(name string) (CLI, error) {
	program, err := findProgram(name)
	if err != nil {
		return CLI{}, fmt.Errorf("cannot start %s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	cli, _ := identify(program)
	return CLI{Name: cli, Program: program}, nil
}

// RunTool runs an outer tool to its end, and leads it to links that are given the task.
// A CLI that misses the links is stopped if it may have routes or mends, or with wrapAll.
func (s *Session) RunTool(program string, args []string, task json.RawMessage, wrapAll bool, streams Streams) (int, error) {
	// Each CLI will look for its own settings, but a mistake in these can be told now.
	if _, err := s.loadSettings(s.StartDir); err != nil {
		return 0, err
	}
	s.Options = s.withWorkingDirOf(args)
	cmd := &exec.Cmd{Path: program, Args: args, Stdin: streams.Stdin, Stdout: streams.Stdout, Stderr: streams.Stderr}
	if err := errors.Join(s.linkCLIsOnPath(task), s.redirectToLinks(cmd, task)); err != nil {
		return 0, err
	}
	if wrapAll || s.mayMeetSettings() {
		cmd.Env = append(cmd.Env, stopEntries()...)
	}
	return s.watcher.run(cmd)
}

const linkSuffix = ".asplanned-link"

// linksDir is the folder that comes first on PATH.
func linksDir(runDir string) string { return filepath.Join(runDir, "bin") }

// linkCLIsOnPath makes links only for the CLIs that exist, since Terragrunt picks tofu if it finds one.
func (s *Session) linkCLIsOnPath(task json.RawMessage) error {
	if disk.HasEntry(linksDir(s.Dir)) {
		return nil
	}
	problems := []error{os.Mkdir(linksDir(s.Dir), 0o700)}
	for _, name := range clisOnPath() {
		_, err := s.makeLink(linksDir(s.Dir), name, task)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

func clisOnPath() []string {
	return slices.DeleteFunc([]string{string(cliconfig.Terraform), string(cliconfig.OpenTofu)}, func(name string) bool {
		_, err := findProgram(name)
		return err != nil
	})
}

func (s *Session) makeLink(dir, target string, task json.RawMessage) (string, error) {
	return Link{Options: s.Options, Task: task, SessionDir: s.Dir, Target: target}.write(dir, s.self)
}

// write makes the link in a folder, and returns its path.
func (l Link) write(dir, self string) (string, error) {
	name := filepath.Join(dir, withoutExe(filepath.Base(l.Target)))
	encoded, err := json.Marshal(l)
	if err != nil {
		return "", err
	}
	if err := errors.Join(os.WriteFile(name+linkSuffix, encoded, 0o600), shim.Link(self, name)); err != nil {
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
func (s *Session) redirectToLinks(cmd *exec.Cmd, task json.RawMessage) error {
	var problems []error
	redirect := func(value string, expectCLI bool) string {
		program, ok := namedCLI(value, expectCLI)
		if !ok {
			return value
		}
		dir, err := os.MkdirTemp(s.Dir, "link")
		if err == nil {
			value, err = s.makeLink(dir, absolute(s.StartDir, program), task)
		}
		problems = append(problems, err)
		return value
	}
	args := slices.Clone(cmd.Args)
	for i := 1; i < len(args); i++ {
		if name, value, ok := strings.Cut(args[i], "="); ok {
			expectCLI := slices.Contains(cliFlags, name) || slices.Contains(cliVariables, name)
			args[i] = name + "=" + redirect(value, expectCLI)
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

// FindOwnLink reports whether this process was started as a link. It needs no variable, since
// a tool may start the CLI with an environment of its own.
func FindOwnLink() (l Link, ok bool) {
	// On Windows a link is a copy, and so it is the executable itself.
	asStarted := func() (string, error) { return exec.LookPath(os.Args[0]) }
	for _, find := range []func() (string, error){asStarted, os.Executable} {
		if name, err := find(); err == nil && readJSON(withoutExe(name)+linkSuffix, &l) == nil {
			return l, true
		}
	}
	return l, false
}

// Resolve returns the real CLI. If that is one which a wrapped CLI starts in turn, isInner is
// set, and it must be run with Become.
func (l Link) Resolve() (cli CLI, isInner bool, err error) {
	removeFromPath(linksDir(l.SessionDir))
	removeStandingLinks()
	removeStopFlags()
	if cli, err = FindProgram(l.Target); err != nil {
		return cli, false, err
	}
	cli.Name = cmp.Or(cli.Name, cliconfig.Terraform)
	enclosing, isInner := findEnclosingCLI()
	switch {
	case !isInner:
		// The session waits for us, also if its tool does not.
		notePID(l.SessionDir, linkPIDPrefix, os.Getpid())
	case enclosing.isStarting():
		// A script or a version manager's shim is looking on PATH for the CLI that we have already prepared.
	default:
		enclosing.leave()
	}
	return cli, isInner, nil
}

// Become runs a CLI as it is, in place of this process.
func Become(cli CLI, args []string) (exitCode int, err error) { return become(cli.Program, args) }
