package timetravel_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker/timetravel"
)

// As a child, the test binary answers each line with its two clocks.
func TestMain(m *testing.M) {
	if os.Getenv("TELL_THE_TIME") == "" {
		os.Exit(m.Run())
	}
	started := time.Now()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(time.Now().Unix(), int64(time.Since(started).Seconds()))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyTheChildsWallClockMoves(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = []string{"TELL_THE_TIME=1"}
	questions, err := cmd.StdinPipe()
	must(t, err)
	answers, err := cmd.StdoutPipe()
	must(t, err)
	started := time.Now()
	clock, err := timetravel.Start(cmd)
	must(t, err)
	defer clock.Close()

	const year = 365 * 24 * time.Hour
	for _, offset := range []time.Duration{0, 40 * year, -10 * year, 90 * time.Second, 0} {
		must(t, clock.Set(offset))
		earliest := time.Now().Add(offset).Unix()
		fmt.Fprintln(questions)
		var wall, elapsed int64
		_, err := fmt.Fscanln(answers, &wall, &elapsed)
		must(t, err)
		if latest := time.Now().Add(offset).Unix(); wall < earliest || wall > latest {
			t.Errorf("at %v the child's clock shows %d, want %d to %d", offset, wall, earliest, latest)
		}
		if elapsed < 0 || elapsed > int64(time.Since(started).Seconds()) {
			t.Errorf("at %v the child's monotonic clock jumped by %d s", offset, elapsed)
		}
	}
	must(t, questions.Close())
	must(t, cmd.Wait())
	if err := clock.Set(time.Hour); err == nil {
		t.Error("the clock of a child that has ended was set")
	}
}

func TestAProgramThatDoesNotExistIsAnError(t *testing.T) {
	if _, err := timetravel.Start(exec.CommandContext(t.Context(), "./no-such-program")); !os.IsNotExist(err) {
		t.Errorf("got %v", err)
	}
}
