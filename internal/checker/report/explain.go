package report

import (
	"fmt"
	"io"
	"strings"

	"charm.land/lipgloss/v2"

	"terraform.local/asplanned/internal/contract"
)

// Explain writes what a rule means, its usual cause and its fix.
func Explain(w io.Writer, rule string) error {
	if !contract.Rule(rule).Exists() {
		return fmt.Errorf("there is no rule %q: the rules are %s", rule, strings.Join(contract.RuleNames(), ", "))
	}
	const width = 78
	e := contract.Rule(rule).Explanation()
	text := bold.Render(rule) + ": " + e.Headline + "\n"
	for _, section := range [][2]string{
		{"What it means", e.Expected + " " + e.Meaning},
		{"The usual cause", e.Cause},
		{"The fix in terraform-plugin-framework", e.FrameworkFix},
		{"The fix in SDKv2", e.SDKFix},
	} {
		text += "\n" + bold.Render(section[0]) + "\n  " + strings.ReplaceAll(lipgloss.Wrap(section[1], width, ""), "\n", "\n  ") + "\n"
	}
	return show(w, text)
}
