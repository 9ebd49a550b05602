package run

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// twins are two copies of a module, of which one runs under `asplanned run`.
type twins struct {
	t              *testing.T
	plain, wrapped *clitest.Module
}

func newTwins(t *testing.T, files map[string]string, env ...string) twins {
	t.Helper()
	newCopy := func() *clitest.Module {
		m := newModule(t, "")
		m.MirrorOfficial(tools.TimeProvider)
		m.Env = append(m.Env, env...)
		for name, content := range files {
			m.Write(name, content)
		}
		return m
	}
	return twins{t: t, plain: newCopy(), wrapped: runtest.Wrap(t, newCopy())}
}

var (
	// The notice about overrides, as text and as a line of -json.
	notice = regexp.MustCompile(`(?ms)^Warning: ` + overridesNotice + `.*?published\s+releases\.$|^\{[^\n]*` + overridesNotice + `[^\n]*$`)
	// What differs between any two runs: random ids, lineages, and times.
	incidental = regexp.MustCompile(`[A-Z2-7]{26}|[0-9a-f-]{36}|"lineage": ?"[^"]*"|"@?timestamp":"[^"]*"|after \d+s|"elapsed_seconds":\d+`)
)

// comparableLines are sorted, since independent resources finish in any order.
func comparableLines(m *clitest.Module, text string) []string {
	text = strings.ReplaceAll(text, filepath.Dir(m.Dir), "ROOT")
	lines := strings.Split(incidental.ReplaceAllString(notice.ReplaceAllString(text, ""), "X"), "\n")
	slices.Sort(lines)
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func (tw twins) same(what, plain, wrapped string) {
	tw.t.Helper()
	if diff := cmp.Diff(comparableLines(tw.plain, plain), comparableLines(tw.wrapped, wrapped)); diff != "" {
		tw.t.Errorf("%s differs (-plain +wrapped):\n%s", what, diff)
	}
}

func (tw twins) both(input string, exitCode int, args ...string) (plain, wrapped cli.Result) {
	tw.t.Helper()
	results := make([]cli.Result, 2)
	for i, m := range []*clitest.Module{tw.plain, tw.wrapped} {
		cmd := m.Command(tw.t.Context(), args...)
		cmd.Stdin = strings.NewReader(input)
		results[i] = finish(tw.t, cmd)
		expect(tw.t, results[i], exitCode)
	}
	return results[0], results[1]
}

// answer runs a command in both copies, and requires this exit code and the same output.
func (tw twins) answer(input string, exitCode int, args ...string) cli.Result {
	tw.t.Helper()
	plain, wrapped := tw.both(input, exitCode, args...)
	tw.same(strings.Join(args, " ")+": standard output", plain.Stdout, wrapped.Stdout)
	tw.same(strings.Join(args, " ")+": standard error", plain.Stderr, wrapped.Stderr)
	return wrapped
}

func (tw twins) run(exitCode int, args ...string) cli.Result {
	tw.t.Helper()
	return tw.answer("", exitCode, args...)
}

func (tw twins) sameFiles(names ...string) {
	tw.t.Helper()
	for _, name := range names {
		tw.same(name, clitest.ReadFile(tw.t, filepath.Join(tw.plain.Dir, name)), clitest.ReadFile(tw.t, filepath.Join(tw.wrapped.Dir, name)))
	}
}

const withAliases = requiresFaulty + `
variable "name" { type = string }

provider "faulty" { store = "first" }
provider "faulty" {
  alias = "second"
  store = "second"
}

resource "probe_stored" "first" {
  provider = faulty
  name     = var.name
}
resource "probe_stored" "second" {
  provider = faulty.second
  count    = 2
  name     = probe_stored.first.id
}
`

func TestPromptsAliasesAndSavedPlansAreTheSame(t *testing.T) {
	tw := newTwins(t, map[string]string{"main.tf": withAliases, "first/keep": "", "second/keep": ""}, "TF_INPUT=1")
	expectNo(t, tw.run(0, "init"), overridesNotice)
	expect(t, tw.answer("no\n", 1, "apply", "-var=name=a"), 1, overridesNotice, "Apply cancelled")
	tw.answer("yes\n", 0, "apply", "-var=name=a")
	tw.sameFiles(cli.StateFile, ".terraform.lock.hcl")
	for store, want := range map[string]int{"first": 1, "second": 2} {
		if objects, _ := filepath.Glob(filepath.Join(tw.wrapped.Dir, store, "*.object")); len(objects) != want {
			t.Errorf("the store %s has %d objects, want %d", store, len(objects), want)
		}
	}
	tw.answer("a\n", 0, "plan", "-detailed-exitcode")
	tw.run(2, "plan", "-detailed-exitcode", "-json", "-var=name=b", "-out=saved")
	tw.run(0, "show", "-json", "saved")

	// Each plan is applied the other way than it was made.
	tw.plain.Wrapper, tw.wrapped.Wrapper = tw.wrapped.Wrapper, nil
	tw.run(0, "apply", "-json", "saved")
	tw.sameFiles(cli.StateFile)
}

const withImport = `
resource "time_static" "t" { rfc3339 = "2030-01-02T03:04:05Z" }
output "year" { value = time_static.t.year }
`

func TestChdirDataDirWorkspacesImportAndTestAreTheSame(t *testing.T) {
	tw := newTwins(t, map[string]string{
		"stack/main.tf":      withImport,
		"stack/a.tftest.hcl": "run \"wrong\" {\nassert {\ncondition = output.year == 1\nerror_message = \"another year\"\n}\n}\n",
	}, "TF_DATA_DIR=../data")
	tw.run(0, "-chdir=stack", "init")
	tw.run(0, "-chdir=stack", "workspace", "new", "blue")
	tw.run(0, "-chdir=stack", "import", "time_static.t", "2030-01-02T03:04:05Z")
	tw.sameFiles("stack/terraform.tfstate.d/blue/" + cli.StateFile)
	if clitest.CLI().Version != tools.OldestTerraform.Version { // which has no test command of this kind
		expect(t, tw.run(1, "-chdir=stack", "test"), 1, "another year")
	}
	expect(t, tw.run(0, "-chdir=stack", "destroy", "-auto-approve"), 0, overridesNotice, "1 destroyed")
	tw.sameFiles("stack/terraform.tfstate.d/blue/" + cli.StateFile)
	tw.run(1, "-chdir=missing", "plan")
	if _, err := os.Stat(filepath.Join(tw.wrapped.Dir, "data", "providers")); err != nil {
		t.Error(err)
	}
}

func TestAProvidersCrashAndLogAreTheSame(t *testing.T) {
	tw := newTwins(t, map[string]string{"main.tf": requiresFaulty + `resource "faulty_negative" "a" { size = -1 }`},
		"TF_DISABLE_PLUGIN_TLS=")
	tw.run(0, "init")
	plain, wrapped := tw.both("", 1, "apply", "-auto-approve")
	// If the plain CLI sees the process end before the connection does, it says "Request cancelled" instead.
	expect(t, wrapped, 1, "Plugin did not respond")
	phrases := []string{"ApplyResourceChange"}
	if clitest.CLI().Program == "terraform" { // OpenTofu 1.11 has the stack trace only in its log
		phrases = append(phrases, "Stack trace from the terraform-provider-faulty", "panic: strings: negative Repeat count", "faulty.negative")
	}
	expect(t, plain, 1, phrases...)
	expect(t, wrapped, 1, phrases...)
	tw.sameFiles(cli.StateFile)

	// The provider logs each call that it receives.
	for _, m := range []*clitest.Module{tw.plain, tw.wrapped} {
		m.Env = append(m.Env, "TF_LOG_PROVIDER=trace", "TF_LOG_PATH=log")
	}
	tw.run(0, "plan")
	calls := func(m *clitest.Module) []string {
		var names []string
		for line := range strings.Lines(clitest.ReadFile(t, filepath.Join(m.Dir, "log"))) {
			if strings.Contains(line, "[TRACE] provider.terraform-provider-faulty") && strings.Contains(line, "Received request") {
				names = append(names, regexp.MustCompile(`tf_rpc=\w+`).FindString(line))
			}
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
	if want, got := calls(tw.plain), calls(tw.wrapped); !slices.Contains(want, "tf_rpc=PlanResourceChange") || !slices.Equal(got, want) {
		t.Errorf("the log has %q, and without run %q", got, want)
	}
}
