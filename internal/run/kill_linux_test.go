package run

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
)

// killWhen starts a command in a process group of its own, and kills all of that once a file holds a text.
func killWhen(t *testing.T, m *clitest.Module, file, text string, args ...string) {
	t.Helper()
	cmd := m.Command(t.Context(), args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	eventually(t, text, func() bool {
		content, _ := os.ReadFile(file)
		return strings.Contains(string(content), text)
	})
	must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
	_ = cmd.Wait() // it can only report that kill
	eventually(t, "the end of all processes", func() bool { return len(processesIn(m.Dir)) == 0 })
}

func TestAFinishedCreateReachesTheStateWhileAnotherIsUnderWay(t *testing.T) {
	m := newReportedModule(t, `
		resource "mock_modal0" "fast" {}
		resource "mock_modal1" "slow" { sleep = 600 }`)
	killWhen(t, m.Module, filepath.Join(m.Dir, cli.StateFile), `"name": "fast"`, "apply", "-auto-approve")
}

func TestNothingOfTheNextPlanIsOnDiskAfterAKill(t *testing.T) {
	m := newReportedModule(t, mockWithStore+`
		variable "text" {}
		resource "mock_modal0" "a" {
			mode = "upper"
			text = var.text
		}`)
	m.plain.Run("plan", "-out=p", "-var=text=canary")
	// This CLI stops for good when it is asked to show the next plan, which has been written by then.
	script, marker := filepath.Join(m.Home, "bin", "terraform"), filepath.Join(m.Home, "marker")
	writeFile(t, script, "#!/bin/sh\nif [ $1 = show ]; then echo shown > "+marker+"; exec sleep 600; fi\nexec "+clitest.Tool(t, clitest.CLI())+` "$@"`)
	wrapped := runtest.Wrap(t, m.plain)
	// The shell drops the real CLI's path from the arguments.
	wrapped.Wrapper = []string{"sh", "-c", `shift; exec "$0" run --verify -- ` + script + ` "$@"`, wrapped.Wrapper[0]}
	killWhen(t, wrapped, marker, "shown", "apply", "p")

	files := 0
	must(t, filepath.WalkDir(m.temporary, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files++
			// A saved plan is a zip archive.
			if content := clitest.ReadFile(t, name); strings.Contains(strings.ToLower(content), "canary") || strings.HasPrefix(content, "PK") {
				t.Errorf("%s holds a plan or a value", name)
			}
		}
		return err
	}))
	if files == 0 {
		t.Error("the kill left no folder to search")
	}
}
