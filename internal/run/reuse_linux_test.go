package run

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

const (
	labelled = `provider "mock" { label = "canary" }` + "\n"
	oneThing = `resource "mock_thing_twin" "a" { name = "a" }` + "\n"
)

// newWorld returns twins whose mock has the module's folder for its world.
func newWorld(t *testing.T, configuration string, env ...string) twins {
	t.Parallel()
	tw := newTwins(t, map[string]string{"main.tf": configuration}, append(env, mock.WorldVariable+"=.")...)
	tw.each(func(m *clitest.Module) {
		runtest.MirrorBuilt(t, m, mock.Source, mock.Package)
		m.MirrorOfficial(tools.LocalProvider)
	})
	tw.run(0, "init")
	return tw
}

func (tw twins) each(do func(*clitest.Module)) {
	do(tw.plain)
	do(tw.wrapped)
}

// takeWorldLog counts the events in the mock's log, and empties it. No process may be configured twice.
func takeWorldLog(t *testing.T, m *clitest.Module) map[string]int {
	t.Helper()
	name, counts, seen := filepath.Join(m.Dir, mock.WorldLog), map[string]int{}, map[string]bool{}
	content, _ := os.ReadFile(name) // there is none if no provider was started
	for line := range strings.Lines(string(content)) {
		event := strings.Fields(line)[1]
		if event == "ConfigureProvider" && seen[line] {
			t.Errorf("a process was configured twice:\n%s", content)
		}
		counts[event]++
		seen[line] = true
	}
	must(t, os.RemoveAll(name))
	return counts
}

func TestCaseAProviderIsStartedOnceForAPlanAndValidatedOnceForAnApply(t *testing.T) {
	tw := newWorld(t, labelled+oneThing)
	expectCounts := func(what string, starts int) {
		t.Helper()
		if got := takeWorldLog(t, tw.wrapped); got["Start"] != starts || got["ValidateProviderConfig"] != 1 {
			t.Errorf("%s: want %d starts and one validation, got %v", what, starts, got)
		}
		eventually(t, "the end of all processes", func() bool { return len(processesIn(tw.wrapped.Dir)) == 0 })
	}
	tw.run(0, "plan")
	expectCounts("plan", 1)
	tw.both("", 0, "validate")
	expectCounts("validate", 1)

	why := *tw.wrapped.Workspace
	why.Wrapper = []string{why.Wrapper[0], "why", "--"}
	expect(t, finish(t, why.Command(t.Context(), "plan")), 0)
	expectCounts("why", 1)

	tw.run(0, "apply", "-auto-approve")
	expectCounts("apply", 2)
	tw.sameFiles(cli.StateFile)
}

func TestEachAliasGetsAProviderOfItsOwn(t *testing.T) {
	var configuration string
	for _, alias := range []string{"a", "b", "c"} {
		configuration += fmt.Sprintf(`
			provider "mock" {
				alias = %[1]q
				label = %[1]q
			}
			resource "mock_thing_twin" %[1]q {
				provider = mock.%[1]s
				name     = "x"
			}`, alias)
	}
	tw := newWorld(t, configuration)
	tw.run(0, "apply", "-auto-approve")
	if got := takeWorldLog(t, tw.wrapped); got["ConfigureProvider"] != 6 || got["ValidateProviderConfig"] < 3 {
		t.Errorf("got %v", got)
	}
	tw.sameFiles(cli.StateFile)
}

func TestASchemaAndAValidationFollowTheEnvironmentAFileAndAServer(t *testing.T) {
	var served atomic.Value
	served.Store("")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, served.Load()) }))
	t.Cleanup(server.Close)
	tw := newWorld(t, labelled+`resource "mock_extra" "a" { name = "a" }`, mock.FlagsURLVariable+"="+server.URL)
	for _, set := range []func(m *clitest.Module, flags string){
		func(m *clitest.Module, flags string) { m.Env = append(m.Env, mock.FlagsVariable+"="+flags) },
		func(m *clitest.Module, flags string) { m.Write(mock.FlagsFile, flags) },
		func(_ *clitest.Module, flags string) { served.Store(flags) },
	} {
		plan := func(flags string, exitCode int, phrase string) {
			t.Helper()
			tw.each(func(m *clitest.Module) { set(m, flags) })
			expect(t, tw.run(exitCode, "plan"), exitCode, phrase)
		}
		plan("extra", 0, "1 to add")
		plan("extra invalid", 1, "The mock is invalid now")
		plan("", 1, "Invalid resource type")
	}
}

// writers make the file "flags" during an apply. They give its name in an attribute that is known at plan.
var writers = map[string]struct{ resource, name string }{
	"a provider": {`resource "local_file" "w" {
		filename = "flags"
		content  = "FLAGS"
	}`, "local_file.w.filename"},
	"a provisioner": {`resource "terraform_data" "w" {
		input = "flags"
		provisioner "local-exec" { command = "echo FLAGS > flags" }
	}`, "terraform_data.w.input"},
}

func TestWhatAnApplyWritesReachesTheProviderThatWaitsForIt(t *testing.T) {
	for name, writer := range writers {
		configuration := func(flags string) string {
			return strings.ReplaceAll(writer.resource, "FLAGS", flags) + "\n" + oneThing +
				`provider "mock" { label = replace(` + writer.name + `, "flags", "at start") }`
		}
		t.Run(name+" and a validation", func(t *testing.T) {
			tw := newWorld(t, configuration("invalid"))
			expect(t, tw.run(1, "apply", "-auto-approve"), 1, "The mock is invalid now")
		})
		t.Run(name+" and a start", func(t *testing.T) {
			tw := newWorld(t, configuration("written"))
			tw.wrapped.Run("plan", "-out=saved")
			tw.wrapped.Run("apply", "saved")
			tw.wrapped.ExpectAttributes("mock_thing_twin.a", map[string]string{"label": "written"})
		})
	}
}

func TestWhatChangesDuringThePromptIsValidated(t *testing.T) {
	m := newWorld(t, labelled+oneThing, "TF_INPUT=1").wrapped
	cmd := m.Command(t.Context(), "apply")
	stdin, stdout := runtest.Must(cmd.StdinPipe()), runtest.Must(cmd.StdoutPipe())
	var stderr strings.Builder
	cmd.Stderr = &stderr
	must(t, cmd.Start())
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.Contains(lines.Text(), "Only 'yes' will be accepted") {
			m.Write(mock.FlagsFile, "invalid")
			runtest.Must(io.WriteString(stdin, "yes\n"))
		}
	}
	if err := cmd.Wait(); err == nil || !strings.Contains(stderr.String(), "The mock is invalid now") {
		t.Errorf("the apply ended with %v:\n%s", err, &stderr)
	}
}

func TestWarmAndColdCachesAreTheSameAndASwappedPackageIsNeverStarted(t *testing.T) {
	tw := newWorld(t, labelled+oneThing, "SOME_TOKEN=canary")
	// The mirror's link becomes a file of the module's own, which must be two seconds old to be known again.
	program := func(m *clitest.Module) string {
		return runtest.Must(filepath.Glob(filepath.Join(m.Dir, ".terraform/providers/*/hashicorp/mock/*/*/*")))[0]
	}
	content := clitest.ReadFile(t, program(tw.plain))
	tw.each(func(m *clitest.Module) {
		name := program(m)
		must(t, os.Remove(name))
		writeFile(t, name, content)
	})
	time.Sleep(2 * time.Second)

	cache := filepath.Join(tw.wrapped.Home, ".cache", "asplanned")
	for i, name := range []string{"b", "c", "d"} {
		if i == 2 {
			must(t, os.RemoveAll(cache))
		}
		tw.each(func(m *clitest.Module) {
			m.Write("main.tf", labelled+strings.Replace(oneThing, `= "a"`, `= "`+name+`"`, 1))
		})
		tw.run(2, "plan", "-detailed-exitcode", "-out=saved")
		tw.run(0, "show", "-json", "saved")
		tw.run(0, "apply", "saved")
		tw.sameFiles(cli.StateFile)
	}
	locked := clitest.ReadFile(t, filepath.Join(tw.wrapped.Dir, ".terraform.lock.hcl"))
	var kept []string
	must(t, filepath.WalkDir(cache, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			kept = append(kept, clitest.ReadFile(t, name))
		}
		return err
	}))
	if len(kept) != 1 || slices.ContainsFunc(kept, func(sum string) bool { return !strings.Contains(locked, `"`+sum+`"`) }) {
		t.Errorf("the cache should hold the lock file's checksum and nothing else, but holds %q", kept)
	}

	// The last byte of a program is not needed to run it. The size and the time stay as they were.
	tw.each(func(m *clitest.Module) {
		before := runtest.Must(os.Stat(program(m)))
		writeFile(t, program(m), content[:len(content)-1]+"\x7f")
		must(t, os.Chtimes(program(m), before.ModTime(), before.ModTime()))
		takeWorldLog(t, m)
	})
	time.Sleep(2 * time.Second)
	_, wrapped := tw.both("", 1, "plan")
	expect(t, wrapped, 1, "does not match any of the checksums")
	if got := takeWorldLog(t, tw.wrapped); len(got) > 0 {
		t.Errorf("the swapped package was started: %v", got)
	}
}
