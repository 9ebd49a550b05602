package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
	"terraform.local/asplanned/internal/wire/plugin/locate"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

// The scripts run the program as it is shipped. No CLI is on their PATH unless
// they add $TERRAFORM or $TOFU.
func TestScripts(t *testing.T) {
	dirOf := func(tool tools.Tool) string { return filepath.Dir(clitest.Tool(t, tool)) }
	variables := []string{
		"PATH=" + filepath.Dir(clitest.Build(t, "cmd/asplanned")) + ":/usr/bin:/bin",
		"FAULTY=" + clitest.Build(t, "internal/testbed/cmd/terraform-provider-faulty"),
		"REPAIRED=" + clitest.Build(t, "internal/testbed/cmd/terraform-provider-repaired"),
		"TERRAFORM=" + dirOf(tools.Terraform), "TOFU=" + dirOf(tools.OpenTofu),
		"PLATFORM=" + locate.Platform, "CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true",
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, variables...), "HOME="+env.WorkDir, "TF_VAR_store="+filepath.Join(env.WorkDir, "store"))
			return os.MkdirAll(filepath.Join(env.WorkDir, "store"), 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"await": await, "none": none, "ended": ended},
	})
}

func matching(ts *testscript.TestScript, pattern string) []string {
	matches, err := filepath.Glob(ts.MkAbs(pattern))
	ts.Check(err)
	return matches
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}

// await waits for a file with content that matches a pattern, and copies it if
// it is given a second name.
func await(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0], func() bool {
		for _, file := range matching(ts, args[0]) {
			if content, _ := os.ReadFile(file); len(content) > 0 {
				return len(args) == 1 || os.WriteFile(ts.MkAbs(args[1]), content, 0o600) == nil
			}
		}
		return false
	})
}

// none requires that no file matches a pattern.
func none(ts *testscript.TestScript, negated bool, args []string) {
	if matches := matching(ts, args[0]); (len(matches) > 0) != negated {
		ts.Fatalf("%s matches %v", args[0], matches)
	}
}

// ended waits for the end of the process whose id is in a file.
func ended(ts *testscript.TestScript, _ bool, args []string) {
	pid, err := strconv.Atoi(ts.ReadFile(args[0]))
	ts.Check(err)
	eventually(ts, "the end of a process", func() bool {
		// ps fails if there is no such process. A zombie has ended too.
		_ = ts.Exec("sh", "-c", "cat /proc/$0/stat || ps -o pid=,comm=,stat= -p $0", strconv.Itoa(pid))
		fields := strings.Fields(ts.ReadFile("stdout"))
		return len(fields) < 3 || strings.HasPrefix(fields[2], "Z")
	})
}
