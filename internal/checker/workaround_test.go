package checker

import (
	"html"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestFindingHasAWorkaroundOnlyIfItsReplayPassesThroughIt(t *testing.T) {
	want := map[string]string{
		"mock_computed_changed":   "plan_unknown = true",
		"mock_respelt_plan":       `equivalent = "case"`,
		"mock_unknown_every_plan": "keep_known = true",
		"mock_unknown_misread":    "plan_unknown = true",
		"mock_not_taken":          "",
		// A mend gets the create through, but then the next plan is not empty.
		"mock_left_unknown_every_plan": "",
	}
	for name, argument := range want {
		// With no CLI on PATH, no time goes into confirming.
		result := check(t, clitest.Build(t, mock.Package), 60, name, "PATH=")
		if len(result.Findings) == 0 {
			t.Fatalf("%s has no finding", name)
		}
		var page strings.Builder
		if err := report.HTML(&page, result); err != nil {
			t.Fatal(err)
		}
		f := result.Findings[0]
		for _, shown := range []string{f.Workaround, f.Text(), html.UnescapeString(page.String()), clitest.ReadFile(t, filepath.Join(f.Dir, "README.md"))} {
			if !strings.Contains(shown, argument) || strings.Contains(shown, `mend "`) != (argument != "") {
				t.Errorf("%s: want a workaround with %q, got\n%s", name, argument, shown)
			}
		}
	}
}

// The shrunk scenario has no valid key, so its apply ends in an ordinary error.
func TestUnknownValidityOfACertificateHasAWorkaround(t *testing.T) {
	result := check(t, binaryOf(t, tools.TLSProvider), 150, "tls_self_signed_cert", "PATH=")
	if shown := text(t, result); !strings.Contains(shown, `mend "tls_self_signed_cert" "ready_for_renewal"`) {
		t.Error(shown)
	}
}
