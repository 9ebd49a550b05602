package checker

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/timetravel"
	"terraform.local/asplanned/internal/checker/triage"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// A storedRun is a release's settings, with the results and the scenarios that a
// check of the faulty provider wrote under them. Only their paths were changed.
type storedRun struct {
	dir, resultsFile string
	results          *report.Report
}

func eachStoredRun(t *testing.T, test func(*testing.T, storedRun)) {
	t.Helper()
	folders, err := filepath.Glob("../../testdata/stored/*/checker")
	if err != nil || len(folders) == 0 {
		t.Fatalf("found %v: %v", folders, err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(filepath.Dir(folder)), func(t *testing.T) {
			t.Parallel()
			reports, err := report.ReadAll([]string{folder})
			if err != nil || len(reports) != 1 || len(reports[0].Findings) == 0 {
				t.Fatalf("want the results of one run, with findings: %v", err)
			}
			test(t, storedRun{folder, filepath.Join(folder, DefaultOut, reports[0].FileName()), reports[0]})
		})
	}
}

func storedTarget(t *testing.T) Target {
	return Target{Provider: faultyBinary(t), Apply: true, Env: []string{"FAULTY_STORE=" + t.TempDir(), "TF_VAR_secret_1=made-up"}}
}

// requireKept allows fields that a later release has added, and no other change.
func requireKept(t *testing.T, file string, rewritten []byte) {
	t.Helper()
	var stored, today any
	if err := errors.Join(json.Unmarshal([]byte(clitest.ReadFile(t, file)), &stored), json.Unmarshal(rewritten, &today)); err != nil {
		t.Fatal(err)
	}
	added := cmp.FilterPath(func(path cmp.Path) bool {
		entry, ok := path.Last().(cmp.MapIndex)
		if !ok {
			return false
		}
		before, _ := entry.Values()
		return !before.IsValid() || entry.Key().String() == "version"
	}, cmp.Ignore())
	if diff := cmp.Diff(stored, today, added, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-) lost something on being read and written (+):\n%s", file, diff)
	}
}

func TestStoredResultsOpenWhole(t *testing.T) {
	t.Parallel()
	eachStoredRun(t, func(t *testing.T, stored storedRun) {
		var rewritten bytes.Buffer
		if err := report.JSON(&rewritten, stored.results); err != nil {
			t.Fatal(err)
		}
		requireKept(t, stored.resultsFile, rewritten.Bytes())
	})
}

func TestStoredFindingsOpenWholeAndReplay(t *testing.T) {
	t.Parallel()
	eachStoredRun(t, func(t *testing.T, stored storedRun) {
		for _, found := range stored.results.Findings {
			t.Run(filepath.Base(found.Dir), func(t *testing.T) {
				t.Parallel()
				replayStored(t, filepath.Join(stored.dir, found.Dir, scenario.FileName), found)
			})
		}
	})
}

func replayStored(t *testing.T, name string, want finding.Finding) {
	target, content := storedTarget(t), []byte(clitest.ReadFile(t, name))
	file, err := scenario.Parse(content, target.LookupEnv)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir() // a replay keeps its journal beside the scenario
	rewritten, err := file.Marshal()
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, scenario.FileName), content, 0o600)); err != nil {
		t.Fatal(err)
	}
	requireKept(t, name, rewritten)

	target.From = clitest.Build(t, "internal/testbed/cmd/terraform-provider-repaired")
	result, rejection, err := Replay(t.Context(), dir, target)
	if errors.Is(err, timetravel.ErrUnsupported) {
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == want.Rule && f.Title() == want.Title() }) {
		t.Errorf("want %s at %s, got: %s\n%s", want.Rule, want.Title(), rejection.Text, text(t, result))
	}
}

// The types that the settings describe get through only with their prerequisites
// and fixed values, are imported only by their template, and pass only by an acceptance.
func TestStoredSettingsMeanTheSame(t *testing.T) {
	t.Parallel()
	eachStoredRun(t, func(t *testing.T, stored storedRun) {
		options := Options{Target: storedTarget(t), Settings: filepath.Join(stored.dir, settings.FileName), Scenarios: 40, Workers: 1, ShrinkLimit: 1}
		file, err := options.LoadSettings()
		if err != nil {
			t.Fatal(err)
		}
		today := slices.Clone(stored.results.Findings)
		for i := range today {
			today[i].Accepted = false
		}
		triage.Accept(today, file.Accepted)
		for i, found := range stored.results.Findings {
			if today[i].Accepted != found.Accepted {
				t.Errorf("%s: accepted is now %t", found.Dir, today[i].Accepted)
			}
		}
		verdicts := func(resources []report.Resource) map[string]string {
			described := map[string]string{}
			for _, r := range resources {
				if file.Describes(r.Resource) {
					described[r.Resource] = string(r.Status)
					if r.RulesNotChecked[contract.Import] == "" {
						described[r.Resource] += " and imported"
					}
				}
			}
			return described
		}
		want := verdicts(stored.results.Resources)
		for name := range want {
			options.Resources = append(options.Resources, name)
		}
		if diff := cmp.Diff(want, verdicts(run(t, options).Resources)); diff != "" {
			t.Errorf("the stored verdicts (-) are not today's (+):\n%s", diff)
		}
	})
}

func TestABaselineCoversTheStoredFindings(t *testing.T) {
	t.Parallel()
	eachStoredRun(t, func(t *testing.T, stored storedRun) {
		var blocks bytes.Buffer
		for _, a := range triage.Baseline(stored.results.Findings, "Known.") {
			blocks.WriteString(a.Format())
		}
		name := filepath.Join(t.TempDir(), settings.FileName)
		if err := os.WriteFile(name, blocks.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := settings.Load(name, os.LookupEnv)
		if err != nil {
			t.Fatal(err)
		}
		triage.Accept(stored.results.Findings, file.Accepted)
		if stored.results.Count(contract.Error)+stored.results.Count(contract.Warning) > 0 {
			t.Errorf("%s\nleaves:\n%s", &blocks, text(t, stored.results))
		}
	})
}
