package fix

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
)

// onTerminal runs fix with answers that are typed ahead, and returns the screen.
func (m module) onTerminal(answers ...string) cli.Result {
	m.t.Helper()
	keyboard := runtest.Must(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	defer keyboard.Close()
	if err := unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		m.t.Fatal(err)
	}
	number := runtest.Must(unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN))
	terminal := runtest.Must(os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0))
	cmd := m.command("fix")
	cmd.Stdin, cmd.Stdout = terminal, terminal
	if err := cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	terminal.Close()
	// A question too many is answered by the end of the input.
	fmt.Fprint(keyboard, strings.Join(answers, "\n")+"\n"+strings.Repeat("\x04", 10))
	screen, _ := io.ReadAll(keyboard) // it ends with an error, when the command has closed its side
	result := cli.Result{Stdout: ansi.Strip(string(screen))}
	m.t.Log(result.Stdout)
	if err := cmd.Wait(); err != nil {
		m.t.Fatal(err)
	}
	if got := strings.Count(result.Stdout, "[y/N]"); got != len(answers) {
		m.t.Errorf("%d questions, want %d", got, len(answers))
	}
	return result
}

func TestWhoeverDeclinesAnEditIsOfferedAMendAndTheGuard(t *testing.T) {
	m := newModule(t, "main.tf", respelt)
	m.Apply()
	clitest.ExpectText(t, m.onTerminal("n", ""), "You have declined")
	m.expectFile("asplanned.hcl", "")

	m.onTerminal("no", "y", "Yes")
	m.expectFile("main.tf", respelt)
	m.wrapped.ExpectEmptyPlan()
	clitest.ExpectText(t, m.Fail("plan"), "Run this as `asplanned run")
}

func TestOnlyAPersonCanSayThatAChangeIsNoEdit(t *testing.T) {
	m := newModule(t, "main.tf", `resource "mock_usage_refused" "a" { usage = [] }`)
	m.Apply()
	clitest.ExpectText(t, m.onTerminal("n"), "come back after an apply?")
	m.onTerminal("y", "y")
	m.ExpectEmptyPlan()
}

func TestAnInterruptTakesBackWhatIsNotProved(t *testing.T) {
	m := newModule(t, "main.tf", respelt+`resource "mock_legacy_respelt" "b" { ttl = "${100}m" }`)
	m.Apply()
	original := m.read("main.tf")
	// This stands in for a slow plan: it never gets to plan the cures.
	const script = `if [ -e asplanned.hcl ]; then echo >waiting; exec sleep 600; fi; exec "$0" plan`
	cmd := m.command("fix", "--yes", "--", "sh", "-c", script, clitest.CLI().Program)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for m.read("waiting") == "" {
		select {
		case err := <-ended:
			t.Fatalf("it has ended before its second plan: %v", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
	m.expectIn("main.tf", "1h30m0s")
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if <-ended; cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("it has ended with %v", cmd.ProcessState)
	}
	m.expectFile("main.tf", original)
	if left := runtest.Must(filepath.Glob(filepath.Join(m.Dir, "*asplanned*"))); len(left) > 0 {
		t.Errorf("it has left %v", left)
	}
}
