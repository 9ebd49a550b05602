package layer_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/field"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestMain(m *testing.M) { os.Exit(field.Main(m)) }

// A module runs its commands under `asplanned run`, with a real CLI.
type module struct {
	*clitest.Module
	plain    *clitest.Module
	t        *testing.T
	settings string
}

const stepVariable = "variable \"step\" {\n  type = number\n  default = 1\n}\n"

func newModule(t *testing.T, config string, providers ...tools.Tool) *module {
	t.Helper()
	plain := clitest.NewModule(t)
	for _, provider := range providers {
		plain.MirrorOfficial(provider)
	}
	return initialise(t, plain, config)
}

// newMockModule also returns the folder in which the mock's server keeps its objects.
func newMockModule(t *testing.T, config string, env ...string) (m *module, store string) {
	t.Helper()
	plain := clitest.NewModule(t)
	plain.Env = append(plain.Env, env...)
	runtest.MirrorBuilt(t, plain, mock.Source, mock.Package)
	plain.Write("provider.tf", `provider "mock" { store = "store" }`)
	plain.Write("store/.keep", "")
	return initialise(t, plain, config), filepath.Join(plain.Dir, "store")
}

func initialise(t *testing.T, plain *clitest.Module, config string) *module {
	t.Helper()
	plain.Write("main.tf", stepVariable+config)
	plain.Run("init")
	return &module{Module: runtest.Wrap(t, plain), plain: plain, t: t}
}

// paste appends blocks to the settings.
func (m *module) paste(blocks string) {
	m.settings += blocks + "\n"
	m.Write(settings.FileName, m.settings)
}

// try runs an apply that may fail, and then the next plan. It returns the diagnoses of its report.
func (m *module) try(args ...string) (cli.Result, []report.Diagnosis) {
	m.t.Helper()
	result, _ := runtest.Wrap(m.t, m.plain, "--verify", "--report", "report.json").Workspace.Apply(m.t.Context(), args...)
	var document report.Document
	if err := json.Unmarshal([]byte(clitest.ReadFile(m.t, filepath.Join(m.Dir, "report.json"))), &document); err != nil {
		m.t.Fatal(err)
	}
	return result, document.Diagnoses
}

// pasteSuggestions runs an apply, and requires it to suggest exactly these mends, each
// as "TYPE PATH ARGUMENT = VALUE". It pastes them.
func (m *module) pasteSuggestions(want []string, args ...string) cli.Result {
	m.t.Helper()
	result, diagnoses := m.try(args...)
	var got []string
	for _, diagnosis := range diagnoses {
		if diagnosis.Suggestion == nil {
			m.t.Errorf("nothing is suggested for %+v", diagnosis)
			continue
		}
		m.paste(*diagnosis.Suggestion)
		header := ""
		for line := range strings.Lines(strings.ReplaceAll(*diagnosis.Suggestion, `"`, "")) {
			switch words := strings.Fields(line); {
			case len(words) == 4 && words[0] == "mend":
				header = words[1] + " " + words[2]
			case len(words) >= 3 && words[1] == "=":
				got = append(got, header+" "+strings.Join(words, " "))
			}
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Compact(slices.Sorted(slices.Values(got)))); diff != "" {
		m.t.Fatalf("the suggestions differ: %s\n%s", diff, result.Output())
	}
	return result
}

// converge requires an apply that succeeds without a diagnosis, and then an empty plan.
func (m *module) converge(args ...string) cli.Result {
	m.t.Helper()
	result, diagnoses := m.try(args...)
	if result.ExitCode != 0 || len(diagnoses) > 0 {
		m.t.Fatalf("exit code %d, and diagnoses %+v\n%s", result.ExitCode, diagnoses, result.Output())
	}
	m.ExpectEmptyPlan(args...)
	return result
}

// expectNoSuggestion runs an apply, and requires a diagnosis without a suggestion for each type.
func (m *module) expectNoSuggestion(types []string, args ...string) {
	m.t.Helper()
	result, diagnoses := m.try(args...)
	var got []string
	for _, diagnosis := range diagnoses {
		if diagnosis.Suggestion != nil {
			m.t.Errorf("a fault of %s would be hidden by:\n%s", diagnosis.Resource, *diagnosis.Suggestion)
		}
		got = append(got, diagnosis.Resource)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(types)), slices.Compact(slices.Sorted(slices.Values(got)))); diff != "" {
		m.t.Errorf("other types were diagnosed: %s\n%s", diff, result.Output())
	}
}
