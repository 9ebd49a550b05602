package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// A family is checked with the examples and the settings in testdata/check/NAME.
type family struct {
	name      string
	resources int
	// start returns the family's own arguments and environment.
	start func(*testing.T) (args, env []string)
}

var families = []family{
	{"time", 4, func(*testing.T) (args, env []string) {
		return []string{"--resource", "time_*", "--time-travel"}, nil
	}},
	{"kubernetes", 1, func(t *testing.T) (args, env []string) {
		return []string{"--disposable"}, []string{"TF_VAR_kubeconfig=" + clitest.SharedCluster(t).Kubeconfig}
	}},
	{"aws", 2, func(t *testing.T) (args, env []string) {
		model := awsmodel.Start(awsmodel.Options{AnyName: true})
		t.Cleanup(model.Close)
		return []string{"--disposable"}, []string{"TF_VAR_model=" + model.URL}
	}},
}

// check runs both programs as they are shipped. Every finding, a warning too,
// must be explained in the settings, and none may be an error but for the one limit
// that the page of kubernetes_manifest states.
func (f family) check(t *testing.T, search ...string) {
	t.Helper()
	args, env := f.start(t)
	cmd := exec.CommandContext(t.Context(), clitest.Build(t, "cmd/asplanned"), slices.Concat([]string{
		"check", clitest.Build(t, cli.ProviderPackage), "testdata/check/" + f.name,
		"--apply", "--format", "json", "--out", t.ArtifactDir(),
	}, args, search)...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	output, err := cmd.Output()
	var result report.Report
	if json.Unmarshal(output, &result) != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	// A short search need not finish its survey.
	if result.Fails() || result.Failure != "" || len(result.Resources) != f.resources || len(result.SkippedExamples)+len(result.Leftovers) > 0 {
		t.Errorf("%v\n%s\n%s", err, &stderr, output)
	}
	for _, r := range result.Resources {
		t.Log(r.Resource, r.Summary())
		if r.Status != report.Passed && r.Status != report.Incomplete || r.Lifecycles == 0 || r.RulesNotChecked[contract.Import] != "" {
			t.Errorf("%s did not pass with a whole lifecycle and an import", r.Resource)
		}
	}
	for _, found := range result.Findings {
		if !found.Accepted || found.Severity != "warning" && !isStatedLimit(found) {
			t.Errorf("seed %d:\n%s", result.Seed, found.Text())
		}
	}
}

var unknownAsAWhole = regexp.MustCompile(`(?m)^# manifest(\.metadata|\.apiVersion)? is unknown until apply\.$`)

// isStatedLimit reports whether the plan changed at apply because it could not see which object the
// manifest names. An unknown kind, name or namespace is no excuse: it must plan a replacement.
func isStatedLimit(f finding.Finding) bool {
	return f.Rule == contract.FinalPlan && unknownAsAWhole.MatchString(string(f.Steps[len(f.Steps)-1].Config))
}

func TestOurProviderPassesItsOwnChecker(t *testing.T) {
	for _, f := range families {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			f.check(t, "--seed", "1", "--scenarios", "40", "--budget", "5m", "--shrink-limit", "2s", "--confirm-limit", "5m")
		})
	}
}
