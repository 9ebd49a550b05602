package report

import (
	"strings"
	"testing"

	"terraform.local/asplanned/internal/checker/contract"
)

func TestTextFromAProviderStaysText(t *testing.T) {
	const unruly = "\x1b[2J\n```\n<script>"
	f := Finding{Resource: "a_b", Path: "`x`", Rule: contract.Crash, Summary: unruly, Details: []string{unruly}, Steps: []Step{{Arguments: []string{unruly}}}}
	t.Setenv("CLICOLOR_FORCE", "1")
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	var text strings.Builder
	if err := Text(&text, &Report{Findings: []Finding{f}}); err != nil {
		t.Fatal(err)
	}
	if got := text.String(); strings.Contains(got, "\x1b[2J") || !strings.Contains(got, "\x1b[1") {
		t.Errorf("want our own styles and no others: %q", got)
	}
	markdown := Markdown(f, Reproduction{MainTF: `a = "` + "````" + `"`})
	for _, want := range []string{"# `` a_b.`x` ``", "\n````text\n", "\n`````hcl\n"} {
		if !strings.Contains(markdown, want) {
			t.Errorf("the Markdown lacks %q:\n%s", want, markdown)
		}
	}
}
