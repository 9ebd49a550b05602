package why

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

const mockWithStore = `provider "mock" { store = abspath(path.root) }` + "\n"

// A module has the CLI and asplanned on its PATH.
type module struct {
	*clitest.Module
	t *testing.T
}

// newModule takes files as pairs of a name and a text, and runs init.
func newModule(t *testing.T, official []tools.Tool, files ...string) module {
	t.Helper()
	m := module{clitest.NewModule(t), t}
	if strings.Contains(strings.Join(files, ""), `"mock_`) {
		runtest.MirrorBuilt(t, m.Module, mock.Source, mock.Package)
	}
	for _, provider := range official {
		m.MirrorOfficial(provider)
	}
	path := []string{filepath.Dir(clitest.Build(t, "cmd/asplanned")), clitest.CLI().BinDir(), "/usr/bin", "/bin"}
	m.Env = append(m.Env, "PATH="+strings.Join(path, string(os.PathListSeparator)))
	for pair := range slices.Chunk(files, 2) {
		m.Write(pair[0], pair[1])
	}
	m.Run("init")
	return m
}

// asplanned requires an exit code.
func (m module) asplanned(exitCode int, args ...string) cli.Result {
	m.t.Helper()
	result, _ := m.RunProgram(m.t.Context(), append([]string{"asplanned"}, args...)...)
	if result.ExitCode != exitCode {
		m.t.Fatalf("asplanned %q: exit code %d, want %d\n%s", args, result.ExitCode, exitCode, result.Output())
	}
	return result
}

// savePlan writes the files p and p.json, and returns the JSON.
func (m module) savePlan(args ...string) string {
	m.Run(append([]string{"plan", "-out=p"}, args...)...)
	text := m.Run("show", "-json", "p").Stdout
	m.Write("p.json", text)
	return text
}

// explainText is `asplanned why -` in the current folder.
func explainText(t testing.TB, format, plan string) string {
	t.Helper()
	var stdout strings.Builder
	if code, err := Run(Options{Plan: "-", Format: format, Stdin: strings.NewReader(plan),
		Stdout: &stdout}); code != 0 {
		t.Fatalf("exit code %d: %v", code, err)
	}
	return stdout.String()
}

func decode(t testing.TB, text string) (document report.Document) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return document
}

// expectDiagnoses takes each as "kind path addresses <caused_by >follows", with a ? at the end if it is not certain.
func expectDiagnoses(t *testing.T, text string, want ...string) {
	t.Helper()
	var got []string
	for _, d := range decode(t, text).Diagnoses {
		line := fmt.Sprint(d.Kind, " ", d.Path, " ", strings.Join(d.Addresses, ","))
		if len(d.CausedBy) > 0 {
			line += " <" + strings.Join(d.CausedBy, ",")
		}
		if len(d.Follows) > 0 {
			line += " >" + strings.Join(d.Follows, ",")
		}
		if !d.Certain {
			line += " ?"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the diagnoses are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func expectNone(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(strings.ToLower(text), strings.ToLower(phrase)) {
			t.Errorf("the output should not have %q:\n%s", phrase, text)
		}
	}
}
