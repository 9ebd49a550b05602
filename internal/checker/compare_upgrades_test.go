//go:build compare

package checker

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/tools"
)

// namesAttribute reports whether a finding names an attribute, first or among the others.
func namesAttribute(f finding.Finding, attribute string) bool {
	return f.Path == attribute || slices.Contains(f.OtherPaths, attribute)
}

// checkBriefly needs only a small part of the full budget.
func checkBriefly(t *testing.T, options Options) *report.Report {
	t.Helper()
	options.Apply, options.Budget, options.ShrinkLimit, options.Seed = true, fullBudget/15, 5*time.Second, freshSeed()
	result := run(t, options)
	t.Log(text(t, result))
	expectNothingFalse(t, result)
	return result
}

// Each fault is in its provider's changelog.
func TestCompareCheckerFindsReleasedUpgradeFaults(t *testing.T) {
	for _, c := range []struct {
		from, to            tools.Tool
		resource, attribute string
		severity            contract.Severity
	}{
		{tools.RandomProviderWithCrash, tools.RandomProvider341, "random_string", "min_upper", contract.Error},
		{tools.RandomProviderWithCrash, tools.RandomProvider341, "random_pet", "keepers", contract.Error},
		{tools.RandomProviderWithCrash, tools.RandomProvider342, "random_string", "override_special", contract.Warning},
		{tools.RandomProvider342, tools.RandomProvider343, "random_string", "override_special", contract.Warning},
		{tools.TLSProvider410, tools.TLSProvider420, "tls_self_signed_cert", "max_path_length", contract.Error},
	} {
		t.Run(c.resource+" to "+c.to.Version, func(t *testing.T) {
			result := checkBriefly(t, Options{Target: Target{Provider: binaryOf(t, c.to), From: binaryOf(t, c.from)}, Resources: []string{c.resource}})
			expectConfirmed(t, result, func(f finding.Finding) bool {
				return f.Rule == contract.Upgrade && f.Severity == c.severity && namesAttribute(f, c.attribute)
			})
		})
	}
}

func TestCompareCheckerPassesTheReleaseThatMendsAnUpgrade(t *testing.T) {
	result := checkBriefly(t, Options{
		Target: Target{Provider: binaryOf(t, tools.TLSProvider421), From: binaryOf(t, tools.TLSProvider410)}, Resources: []string{"tls_self_signed_cert"},
	})
	if reason := result.Resources[0].RulesNotChecked[contract.Upgrade]; reason != "" {
		t.Errorf("the upgrade was not checked: %s", reason)
	}
	if slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == contract.Upgrade && f.Severity == contract.Error }) {
		t.Error("the fault is still reported")
	}
}

// The importer of this release leaves every argument null, defaults included.
func TestCompareCheckerFindsAReleasedImportFault(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "asplanned.hcl")
	if err := os.WriteFile(settings, []byte("resource \"random_password\" {\n  import_id = self.result\n}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	result := checkBriefly(t, Options{
		Target: Target{Provider: binaryOf(t, tools.RandomProviderWithCrash)}, Resources: []string{"random_string", "random_password"}, Settings: settings,
	})
	for _, resource := range []string{"random_string", "random_password"} {
		expectConfirmed(t, result, func(f finding.Finding) bool {
			return f.Resource == resource && f.Rule == contract.Import && namesAttribute(f, "special")
		})
	}
}
