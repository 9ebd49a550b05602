package fix

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

const findingsFile = ".terraform/asplanned/last-apply.json"

// A module runs on the real CLI and the mock provider. Its own methods are those of the plain CLI.
type module struct {
	*clitest.Module
	t       *testing.T
	wrapped *clitest.Module
}

// newModule takes names and contents by turns.
func newModule(t *testing.T, files ...string) module {
	t.Helper()
	t.Parallel()
	m := clitest.NewModule(t)
	runtest.MirrorBuilt(t, m, mock.Source, mock.Package)
	m.Env = append(m.Env, "PATH="+clitest.CLI().BinDir()+string(os.PathListSeparator)+os.Getenv("PATH"))
	for i := 0; i < len(files); i += 2 {
		m.Write(files[i], files[i+1])
	}
	m.Run("init")
	return module{m, t, runtest.Wrap(t, m)}
}

func (m module) command(args ...string) *exec.Cmd {
	cmd := m.Command(m.t.Context())
	cmd.Path = clitest.Build(m.t, "cmd/asplanned")
	cmd.Args = append([]string{cmd.Path}, args...)
	return cmd
}

func (m module) asplanned(exitCode int, args ...string) cli.Result {
	m.t.Helper()
	var stdout, stderr strings.Builder
	cmd := m.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		m.t.Fatal(err)
	}
	result := cli.Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
	if m.t.Log(result.Output()); result.ExitCode != exitCode {
		m.t.Fatalf("%v: the exit code is %d, want %d", args, result.ExitCode, exitCode)
	}
	return result
}

func (m module) fix(args ...string) cli.Result {
	m.t.Helper()
	return m.asplanned(0, append([]string{"fix"}, args...)...)
}

// read returns "" for a file that is not there.
func (m module) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(m.Dir, name))
	return string(content)
}

func (m module) expectFile(name, want string) {
	m.t.Helper()
	if got := m.read(name); got != want {
		m.t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
	}
}

func (m module) expectIn(name string, phrases ...string) {
	m.t.Helper()
	clitest.ExpectText(m.t, cli.Result{Stdout: m.read(name)}, phrases...)
}

func (m module) edit(name, old, replacement string) {
	m.t.Helper()
	m.expectIn(name, old)
	m.Write(name, strings.Replace(m.read(name), old, replacement, 1))
}

func expectNo(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Errorf("%q should not be in:\n%s", phrase, text)
		}
	}
}
