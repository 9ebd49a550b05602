//go:build linux || darwin

package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func inEmptyTempDir(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv(CommandDirVariable, "")
}

func mustCommandDir(t *testing.T, parent int) string {
	t.Helper()
	dir, err := commandDir(parent)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAFolderLastsAsLongAsItsCommand(t *testing.T) {
	inEmptyTempDir(t)
	cli := exec.CommandContext(t.Context(), "sleep", "600")
	if err := cli.Start(); err != nil {
		t.Fatal(err)
	}
	theirs, ours := mustCommandDir(t, cli.Process.Pid), mustCommandDir(t, os.Getpid())
	if _, err := os.Stat(theirs); err != nil || theirs == ours || mustCommandDir(t, cli.Process.Pid) != theirs {
		t.Fatalf("two running commands have %s and %s: %v", theirs, ours, err)
	}
	ofAnEarlierProcess := filepath.Join(filepath.Dir(ours), fmt.Sprint(os.Getpid(), "-0"))
	if err := os.Mkdir(ofAnEarlierProcess, 0o700); err != nil {
		t.Fatal(err)
	}
	_ = cli.Process.Kill()
	_ = cli.Wait()
	mustCommandDir(t, os.Getpid())
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(ours), "*")); len(left) != 1 || left[0] != ours {
		t.Errorf("%v are left, want only %s", left, ours)
	}
}

func TestAFolderThatOthersCanEnterIsNotUsed(t *testing.T) {
	inEmptyTempDir(t)
	if err := os.Chmod(filepath.Dir(mustCommandDir(t, os.Getpid())), 0o755); err != nil {
		t.Fatal(err)
	}
	if dir, err := commandDir(os.Getpid()); err == nil {
		t.Errorf("got %s", dir)
	}
}

func TestAnIsolatedChildSharesNothing(t *testing.T) {
	const asChild = "ASPLANNED_TEST_AS_CHILD"
	if os.Getenv(asChild) != "" {
		if _, err := CommandDir(os.Getppid()); err != nil {
			t.Fatal(err)
		}
		return
	}
	inEmptyTempDir(t)
	t.Setenv(asChild, "1")
	for _, isolated := range []bool{false, true} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		if isolated {
			Isolate(child)
		}
		if output, err := child.CombinedOutput(); (err != nil) != isolated {
			t.Errorf("isolated is %t, and the child ends with %v:\n%s", isolated, err, output)
		}
	}
}
