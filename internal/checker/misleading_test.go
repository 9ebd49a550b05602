package checker

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// The tests here use models of what TestCompareCheckerCases plays on real providers.

// onStore checks one example on a disposable target, and returns the folder that stands for that.
func onStore(t *testing.T, binary, resource, body string, scenarios int) (result *report.Report, store string) {
	t.Helper()
	dir, store := t.TempDir(), t.TempDir()
	example := fmt.Sprintf("provider \"faulty\" { store = %q }\nresource %q \"a\" {\n%s\n}\n", store, resource, body)
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(example), 0o600); err != nil {
		t.Fatal(err)
	}
	target := Target{Provider: binary, Examples: dir, Apply: true, Disposable: true}
	return run(t, Options{Target: target, Seed: 1, Scenarios: scenarios, Workers: 1}), store
}

func TestAFailureThatNoReplayShowsIsNoFindingAndHidesNone(t *testing.T) {
	t.Parallel()
	result, _ := onStore(t, faultyBinary(t), "probe_haunted", `name = "a"`, 30)
	if f := result.Findings; len(f) != 1 || !f[0].Fails() || confirmation(f[0]) != "confirmed" || result.Unrepeated > 0 {
		t.Errorf("want one confirmed error:\n%s", text(t, result))
	}
	repaired := clitest.Build(t, "internal/testbed/cmd/terraform-provider-repaired")
	result, _ = onStore(t, repaired, "probe_haunted", `name = "a"`, 30)
	if len(result.Findings) > 0 || !strings.Contains(text(t, result), "1 failure that replays did not bear out") {
		t.Errorf("want no finding, and a word on the failure:\n%s", text(t, result))
	}
}

func TestACLIThatTheTargetRefusesOnceLowersNoError(t *testing.T) {
	t.Parallel()
	result, store := onStore(t, faultyBinary(t), "probe_crowded", `name = "web"`, 6)
	if _, err := os.Stat(filepath.Join(store, "crowded")); err != nil {
		t.Fatalf("no CLI was refused: %v", err)
	}
	if f := result.Findings; len(f) != 1 || !f[0].Fails() || confirmation(f[0]) != "confirmed" {
		t.Errorf("want one confirmed error:\n%s", text(t, result))
	}
}

func TestFailedCreatesThatMadeNothingDoNotEndTheSearch(t *testing.T) {
	t.Parallel()
	const scenarios = 200
	result, _ := onStore(t, faultyBinary(t), "probe_addressed", `name = "web"`, scenarios)
	if f := result.Findings; len(f) != 1 || f[0].Rule != contract.Recovery || !f[0].UnusualInput ||
		result.Resources[0].Scenarios != scenarios || len(result.Leftovers) > 0 || result.Sweep != "" {
		t.Errorf("want a whole search, one unusual finding and no leftover:\n%s", text(t, result))
	}
}

const key = "path = \"app/colour\"\nvalue = \"teal\"\n"

func TestASwitchThatLetsTheExampleBeDeletedStaysOn(t *testing.T) {
	t.Parallel()
	result, store := onStore(t, faultyBinary(t), "probe_keys", key+"delete = true", 40)
	if left, _ := filepath.Glob(filepath.Join(store, "*.key")); len(left)+len(result.Leftovers) > 0 {
		t.Errorf("the store holds %v:\n%s", left, text(t, result))
	}
}

func TestKeysThatStaySpoilNoOtherScenarioAndAreListed(t *testing.T) {
	t.Parallel()
	result, store := onStore(t, faultyBinary(t), "probe_keys", key, 40)
	// One step cannot go wrong, unless it meets the key of another scenario.
	spoilt := func(f finding.Finding) bool { return len(f.Steps) == 1 || f.Flaky }
	if slices.ContainsFunc(result.Findings, spoilt) || len(result.Leftovers) != 1 {
		t.Fatalf("want no spoilt scenario, and the keys that stay:\n%s", text(t, result))
	}
	left, _ := filepath.Glob(filepath.Join(store, "*.key"))
	for _, config := range result.Leftovers[0].Configs {
		_, rest, _ := strings.Cut(string(config), `path = "`)
		path, _, _ := strings.Cut(rest, `"`)
		if !slices.Contains(left, filepath.Join(store, url.PathEscape(path)+".key")) {
			t.Errorf("%s is listed, and not in the store", config)
		}
	}
}

func TestAnArgumentThatTheProviderWorksOutIsUnusualAndOneWithADefaultIsNot(t *testing.T) {
	t.Parallel()
	result, _ := onStore(t, faultyBinary(t), "probe_derived", `name = "web"`, 20)
	var got []string
	for _, f := range result.Findings {
		if f.Fails() {
			got = append(got, fmt.Sprint(f.Path, " ", f.UnusualInput))
		}
	}
	if !slices.Equal(got, []string{"tier false", "arn true"}) {
		t.Errorf("got %q:\n%s", got, text(t, result))
	}
}

func TestAPlanThatIsNeverEmptyOnlyWithAnARNSetIsNamedAndFailsNoType(t *testing.T) {
	t.Parallel()
	result, _ := onStore(t, faultyBinary(t), "probe_overruled", `name = "web"`, 20)
	var full strings.Builder
	if err := report.FullText(&full, result); err != nil {
		t.Fatal(err)
	}
	if len(result.Findings) > 0 || result.Resources[0].Status != report.Passed ||
		!strings.Contains(text(t, result), "hardly worth a fix: probe_overruled.arn.") ||
		!strings.Contains(full.String(), "not counted: error  converge  probe_overruled.arn") {
		t.Error(&full)
	}
	// What an example sets is what users write.
	result, _ = onStore(t, faultyBinary(t), "probe_overruled", "name = \"web\"\narn = \"mine\"", 20)
	if len(result.Minor) > 0 || !result.Fails() {
		t.Error(text(t, result))
	}
}

func TestAValueThatGoesStaleOnlyUnderASwitchIsFoundEarly(t *testing.T) {
	t.Parallel()
	result, _ := onStore(t, faultyBinary(t), "probe_versioned", "", 6)
	if !slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
		return f.Rule == contract.ApplyResult && f.Path == "default_version"
	}) {
		t.Error(text(t, result))
	}
}

func TestAMendThatCuresOnlyTheSampleIsNoWorkaround(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`resource "probe_renaming" "a" { name = "web" }`), 0o600); err != nil {
		t.Fatal(err)
	}
	result := run(t, Options{Target: Target{Provider: faultyBinary(t), Examples: dir, Apply: true}, Scenarios: 1, Workers: 1})
	if f := result.Findings; len(f) != 1 || f[0].Kind != contract.ChangedCase || f[0].Workaround != "" {
		t.Errorf("want a change of case, without a workaround:\n%s", text(t, result))
	}
}
