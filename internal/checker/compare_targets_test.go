//go:build compare

package checker

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/cluster"
	"terraform.local/asplanned/internal/testbed/tools"
)

// Each fault must be found within the full budget. A search that needs far less
// gets the short one, which is the harder test.
const (
	fullBudget  = 150 * time.Second
	shortBudget = 30 * time.Second
)

func freshSeed() uint64 { return uint64(time.Now().Unix()) }

var fakeAWSEnvironment = []string{"AWS_ACCESS_KEY_ID=" + cli.FakeAccessKey, "AWS_SECRET_ACCESS_KEY=" + cli.FakeSecretKey, "AWS_EC2_METADATA_DISABLED=true"}

// writeExample returns a folder that holds one example that works.
func writeExample(t *testing.T, example, providerBlock string) string {
	t.Helper()
	config, err := os.ReadFile(filepath.Join("testdata", example))
	dir := t.TempDir()
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "main.tf"), append(config, providerBlock...), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// checkExample searches a disposable target.
func checkExample(t *testing.T, provider tools.Tool, example, providerBlock string, budget time.Duration) *report.Report {
	t.Helper()
	result := run(t, Options{
		Target: Target{Provider: binaryOf(t, provider), Examples: writeExample(t, example, providerBlock), Apply: true, Disposable: true, Env: fakeAWSEnvironment},
		Budget: budget, Seed: freshSeed(),
	})
	t.Log(text(t, result))
	expectNothingFalse(t, result)
	if len(result.Leftovers) > 0 {
		t.Error("it left objects behind")
	}
	return result
}

func expectConfirmed(t *testing.T, result *report.Report, wanted func(finding.Finding) bool) {
	t.Helper()
	if !slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return wanted(f) && confirmation(f) == "confirmed" }) {
		t.Error("the fault was missed")
	}
}

func awsBlock(t *testing.T, options awsmodel.Options) string {
	model := awsmodel.Start(options)
	t.Cleanup(model.Close)
	model.AddGroup("group", awsmodel.Region)
	return fmt.Sprintf("provider \"aws\" {%s}\n", model.Arguments(awsmodel.Region))
}

func TestCompareCheckerFindsARespeltDurationInAManifest(t *testing.T) {
	c, err := cluster.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer c.Stop()
	if err := c.Define(t.Context(), cluster.CertificateDefinitions); err != nil {
		t.Fatal(err)
	}
	provider := fmt.Sprintf("provider \"kubernetes\" {\n  config_path = %q\n}\n", c.Kubeconfig)
	result := checkExample(t, tools.KubernetesProvider, "certificate.tf", provider, fullBudget)
	expectConfirmed(t, result, func(f finding.Finding) bool {
		return f.Rule == contract.ApplyResult && (namesAttribute(f, "object.spec.duration") || namesAttribute(f, "object.spec.renewBefore"))
	})
}

func TestCompareCheckerFindsAStaleStartTime(t *testing.T) {
	result := checkExample(t, tools.AWSProvider, "schedule.tf", awsBlock(t, awsmodel.Options{}), shortBudget)
	expectConfirmed(t, result, func(f finding.Finding) bool { return f.Rule == contract.History && f.Path == "start_time" })
}

// Each write of this provider waits for half a minute.
func TestCompareCheckerFindsValuesThatMoveBetweenRules(t *testing.T) {
	result := checkExample(t, tools.OldAWSProvider, "rules.tf", awsBlock(t, awsmodel.Options{AnyName: true}), fullBudget)
	expectConfirmed(t, result, func(f finding.Finding) bool {
		return len(f.Steps) > 1 && slices.Contains([]contract.Rule{contract.History, contract.FinalPlan, contract.Converge}, f.Rule)
	})
}

func TestCompareCheckerFindsASavedPlanThatCrossesADeadline(t *testing.T) {
	result := run(t, Options{Target: Target{Provider: binaryOf(t, tools.TimeProvider), Apply: true, TimeTravel: true}, Budget: shortBudget, Seed: freshSeed()})
	t.Log(text(t, result))
	expectNothingFalse(t, result)
	expectConfirmed(t, result, func(f finding.Finding) bool {
		return f.Resource == "time_rotating" && f.Rule == contract.FinalPlan && strings.Contains(string(f.Summary), "from update to replace") &&
			strings.Contains(string(redact.Join(f.Details, "\n")), "between the plan and the apply of step 2")
	})
}
