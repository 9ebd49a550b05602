package checktest_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"terraform.local/asplanned/checktest"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// optionsVariable makes the test binary a provider team's, with one test.
const optionsVariable = "CHECKTEST_OPTIONS"

func TestMain(m *testing.M) {
	encoded, inner := os.LookupEnv(optionsVariable)
	if !inner {
		os.Exit(clitest.Main(m))
	}
	var options checktest.Options
	if err := json.Unmarshal([]byte(encoded), &options); err != nil {
		panic(err)
	}
	testing.Main(regexp.MatchString, []testing.InternalTest{
		{Name: "TestRun", F: func(t *testing.T) { checktest.Run(t, options) }},
		{Name: "TestReplay", F: func(t *testing.T) { checktest.Replay(t, "findings", options) }},
	}, nil, nil)
}

// goTest returns the command for such a test in dir. No CLI is on its PATH.
func goTest(t *testing.T, dir string, options checktest.Options, flags ...string) *exec.Cmd {
	t.Helper()
	encoded, err := json.Marshal(options)
	if err != nil {
		t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, append(flags, "-test.v")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), optionsVariable+"="+string(encoded), "PATH="+dir)
	return cmd
}

// expect takes a phrase that starts with ! for one that may not be printed.
func expect(t *testing.T, cmd *exec.Cmd, exitCode int, phrases ...string) {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exitCode {
		t.Fatalf("want exit code %d, got %v:\n%s", exitCode, err, output)
	}
	for _, phrase := range phrases {
		if text, banned := strings.CutPrefix(phrase, "!"); strings.Contains(string(output), text) == banned {
			t.Errorf("want %q:\n%s", phrase, output)
		}
	}
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func faulty(t *testing.T, resources ...string) checktest.Options {
	return checktest.Options{
		Provider: clitest.Build(t, "internal/testbed/cmd/terraform-provider-faulty"), Resources: resources,
		Apply: true, Scenarios: 30, Seed: 1, Workers: 1,
	}
}

func TestEachTypeIsASubtestAndAFindingBecomesARegressionTest(t *testing.T) {
	t.Parallel()
	dir, options := t.TempDir(), faulty(t, "faulty_uppercase*", "probe_refusing")
	expect(t, goTest(t, dir, options, "-test.run=TestRun"), 1, `planned "a", applied "A"`, "!\x1b",
		"--- FAIL: TestRun/faulty_uppercase (", "--- PASS: TestRun/faulty_uppercase_twin", "--- SKIP: TestRun/probe_refusing")
	expect(t, goTest(t, dir, options, "-test.run=TestReplay"), 1, "--- FAIL: TestReplay/faulty_uppercase-apply-result")

	repaired := options
	repaired.Provider = clitest.Build(t, "internal/testbed/cmd/terraform-provider-repaired")
	expect(t, goTest(t, dir, repaired, "-test.run=TestReplay"), 0, "--- PASS: TestReplay/faulty_uppercase-apply-result")

	write(t, dir, "asplanned.hcl", `accept "faulty_uppercase" "apply-result" { reason = "It is known." }`)
	expect(t, goTest(t, dir, options), 0, "It is known.", "1 accepted")
}

func TestOnlyTheSelectedSubtestsAreSearched(t *testing.T) {
	t.Parallel()
	expect(t, goTest(t, t.TempDir(), faulty(t), "-test.run=TestRun/^faulty_uppercase_twin$"), 0, "passed: 30 scenarios", "0 errors, 0 warnings")
}

func TestARunThatChecksNothingFails(t *testing.T) {
	t.Parallel()
	options := faulty(t, "probe_environment")
	options.Env = []string{"CANARY=given"}
	expect(t, goTest(t, t.TempDir(), options, "-test.run=TestRun"), 1, "Nothing was checked", `canary="given"`)
	expect(t, goTest(t, t.TempDir(), options, "-test.run=TestReplay"), 1, "looking for findings in findings")
	expect(t, goTest(t, t.TempDir(), checktest.Options{}), 1, "needs Options.Provider")
}

func TestObjectsAreDeletedBeforeATimeoutOrAnInterruptEndsTheTest(t *testing.T) {
	t.Parallel()
	dir, store, options := t.TempDir(), t.TempDir(), faulty(t, "probe_filed")
	options.Scenarios, options.ShrinkLimit, options.Env = 0, 1, []string{"FAULTY_STORE=" + store, "TF_VAR_name=home"}
	write(t, dir, "asplanned.hcl", `
variable "name" {}
prerequisite "probe_folder" "home" { name = var.name }
resource "probe_filed" {
  fixed = { folder = probe_folder.home.id, spoil = false }
}`)
	made := func() bool {
		entries, _ := os.ReadDir(store)
		return len(entries) > 0
	}
	expect(t, goTest(t, dir, options, "-test.run=TestRun", "-test.timeout=6s"), 1, "-timeout is near", "!panic")
	if made() {
		t.Fatal("the timeout left an object")
	}

	cmd := goTest(t, dir, options, "-test.run=TestRun")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); !made(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("nothing was created")
		}
	}
	if err := cmd.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err == nil || made() {
		t.Errorf("want a failure and no object, got %v and an object: %t", err, made())
	}
}

func TestATargetThatIsDownIsNotAPass(t *testing.T) {
	t.Parallel()
	dir, options := t.TempDir(), faulty(t, "faulty_uppercase_twin")
	options.MinLifecycles = 1000
	expect(t, goTest(t, dir, options, "-test.run=TestRun"), 1, "--- FAIL: TestRun/faulty_uppercase_twin", "the minimum is 1000")

	options = faulty(t, "probe_stored")
	options.Examples, options.Disposable, options.Scenarios = t.TempDir(), true, 1
	write(t, options.Examples, "main.tf", `
variable "store" {}
provider "faulty" { store = var.store }
resource "probe_stored" "a" {
  name  = "a"
  spoil = true
}`)
	options.Env = []string{"TF_VAR_store=" + t.TempDir()}
	expect(t, goTest(t, dir, options, "-test.run=TestRun"), 1, `applied "spoilt"`)
	options.Env = []string{"TF_VAR_store=" + filepath.Join(dir, "missing")}
	expect(t, goTest(t, dir, options, "-test.run=TestReplay"), 1, "the replay shows nothing", "Options.AllowRejection")
	options.AllowRejection = true
	expect(t, goTest(t, dir, options, "-test.run=TestReplay"), 0, "the provider rejects step 1")
	expect(t, goTest(t, dir, options, "-test.run=TestRun"), 1, "no create succeeded, so only plans were checked")
}

func TestASearchThatEndsBeforeItsSurveyIsNotAPass(t *testing.T) {
	t.Parallel()
	options := faulty(t, "faulty_nested_twin")
	options.Scenarios = 3
	expect(t, goTest(t, t.TempDir(), options, "-test.run=TestRun"), 1, "--- FAIL: TestRun/faulty_nested_twin", "incomplete: 3 scenarios")
}
