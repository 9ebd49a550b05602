package run

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
)

// The first create takes a second. The second would outlast the test, so only a signal ends the apply.
const slowApply = requiresFaulty + `
provider "faulty" { store = "." }
resource "probe_stored" "a" {
  provider = faulty
  name     = "a"
}
resource "terraform_data" "b" {
  input = probe_stored.a.id
  provisioner "local-exec" { command = "exec sleep 120" }
}`

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// processesIn lists the live processes whose working directory is dir.
func processesIn(dir string) []int {
	var pids []int
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if target, _ := os.Readlink(link); target == dir {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// expectPrivateAndNoToken looks at the run's folder in mid-run, which is what a kill of every process would leave.
func expectPrivateAndNoToken(t *testing.T, runDir string) {
	t.Helper()
	sawConfiguration := false
	must(t, filepath.WalkDir(runDir, func(name string, entry fs.DirEntry, _ error) error {
		if !entry.Type().IsRegular() {
			return nil
		}
		if content, _ := os.ReadFile(name); strings.Contains(string(content), fakeToken) {
			t.Errorf("the token is in %s", name)
		}
		sawConfiguration = sawConfiguration || entry.Name() == "cli.tfrc"
		return nil
	}))
	if info, err := os.Stat(runDir); err != nil || info.Mode().Perm() != 0o700 || !sawConfiguration {
		t.Errorf("%s should be a private folder with the CLI's configuration: %v", runDir, err)
	}
}

func TestASignalDuringACreateLosesNothingAndLeavesNothing(t *testing.T) {
	m := newModule(t, slowApply)
	m.Write("slow", "")
	useHomeConfiguration(t, m)
	writeFile(t, filepath.Join(m.Home, ".terraform.d", "login.tfrc"), `credentials "example.test" { token = "`+fakeToken+`" }`)
	m.Run("init")
	// As long as that of macOS, which is too long for a socket. So the run must use another folder.
	longTempDir, err := os.MkdirTemp("/tmp", strings.Repeat("long", 8)) //nolint:usetesting // its length is what is tested
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(longTempDir) })
	m.Env = append(m.Env, "TMPDIR="+longTempDir)

	for name, test := range map[string]struct {
		signal   syscall.Signal
		toGroup  bool
		outer    []string
		wrapper  string
		exitCode int
	}{
		"Ctrl-C":               {signal: syscall.SIGINT, toGroup: true, exitCode: 1},
		"Ctrl-C below a shell": {signal: syscall.SIGINT, toGroup: true, outer: []string{"sh", "-c", `"$0" "$@" & wait`}, exitCode: 128 + 2},
		"SIGINT to run alone":  {signal: syscall.SIGINT, exitCode: 1},
		"SIGTERM":              {signal: syscall.SIGTERM, exitCode: 1},
		"SIGKILL":              {signal: syscall.SIGKILL, exitCode: -1},

		"SIGTERM behind a wrapper":             {signal: syscall.SIGTERM, wrapper: `"$@"; exit $?`, exitCode: 1},
		"SIGTERM behind one that passes it on": {signal: syscall.SIGTERM, wrapper: `"$@" & trap "kill $!" TERM; wait $!`, exitCode: 1},
		"Ctrl-C, of which a wrapper dies":      {signal: syscall.SIGINT, toGroup: true, wrapper: `"$@" & wait`, exitCode: 128 + 2},

		"Ctrl-C, with the command in a group of its own":  {signal: syscall.SIGINT, toGroup: true, outer: []string{"setsid"}, exitCode: 1},
		"SIGKILL, with the command in a group of its own": {signal: syscall.SIGKILL, outer: []string{"setsid"}, exitCode: -1},
	} {
		t.Run(name, func(t *testing.T) {
			objects := func() []string {
				names, _ := filepath.Glob(filepath.Join(m.Dir, "*.object"))
				return names
			}
			for _, leftover := range append(objects(), filepath.Join(m.Dir, cli.StateFile)) {
				must(t, os.RemoveAll(leftover))
			}
			wrapped := runtest.Wrap(t, m)
			wrapped.Wrapper = append(wrapped.Wrapper, test.outer...)
			if test.wrapper != "" {
				script := filepath.Join(m.Home, "bin", clitest.CLI().Program)
				writeFile(t, script, "#!/bin/sh\nset -- "+clitest.Tool(t, clitest.CLI())+` "$@"; `+test.wrapper)
				// The shell drops the real CLI's path from the arguments.
				wrapped.Wrapper = []string{"sh", "-c", `shift; exec "$0" run -- ` + script + ` "$@"`, wrapped.Wrapper[0]}
			}
			cmd := wrapped.Command(t.Context(), "apply", "-auto-approve")
			var output strings.Builder
			cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
			must(t, cmd.Start())
			eventually(t, "the create", func() bool { return len(objects()) > 0 })
			runDir := findRunDir(t, m.Dir)
			expectPrivateAndNoToken(t, runDir)

			target := cmd.Process.Pid
			if test.toGroup {
				target = -target
			}
			must(t, syscall.Kill(target, test.signal))
			_ = cmd.Wait() // its exit code is judged below
			result := cli.Result{Stdout: output.String(), ExitCode: cmd.ProcessState.ExitCode()}
			expect(t, result, test.exitCode, "Interrupt received")
			expectNo(t, result, "Two interrupts")
			eventually(t, "the end of all processes", func() bool { return len(processesIn(m.Dir)) == 0 })
			if state := clitest.ReadFile(t, filepath.Join(m.Dir, cli.StateFile)); !strings.Contains(state, strings.TrimSuffix(filepath.Base(objects()[0]), ".object")) {
				t.Errorf("the object is not in the state:\n%s", result.Output())
			}
			if exists(runDir) {
				t.Errorf("%s is left", runDir)
			}
		})
	}
}

func TestACLIThatOutlivesItsWrapperFindsNoWayAroundItsMends(t *testing.T) {
	m := newReportedModule(t, respelt)
	m.Write(settings.FileName, textMend)
	// This stands for a CLI that reads its configuration just after the signal has ended its wrapper.
	script := filepath.Join(m.Home, "bin", "terraform")
	writeFile(t, script, `#!/bin/sh
		[ $1 = version ] && exec `+clitest.Tool(t, clitest.CLI())+` version
		(while [ -e ${TF_CLI_CONFIG_FILE%/*}/0-mock ]; do sleep 0.01; done; cat $TF_CLI_CONFIG_FILE) &
		kill $PPID
		wait`)
	expect(t, runCommand(t, m.plain, script, "apply"), 128+15, "dev_overrides", "/0-mock")
}

func findRunDir(t *testing.T, workingDir string) string {
	t.Helper()
	for _, pid := range processesIn(workingDir) {
		line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
		// Below an outer tool, the link has a watcher and a folder of its own.
		if dir, ok := strings.CutSuffix(string(line), "/run-watcher\x00"); ok && !exists(filepath.Join(dir, "units")) {
			return dir
		}
	}
	t.Fatal("there is no watcher")
	return ""
}
