package report

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

func unstyled(styled string) string { return strings.TrimSpace(ansi.Strip(styled)) }

// LeftoversText lists what may be left behind, without styles.
func LeftoversText(r *Report) string { return unstyled(leftoversText(r.Leftovers, r.Sweep, allLines)) }

// Summary returns all of the text format that is not about one resource type,
// without styles.
func (r *Report) Summary() string {
	return unstyled(remarksText(r) + leftoversText(r.Leftovers, r.Sweep, allLines) + closingText(r))
}

// Summary says in a few lines what was and was not exercised.
func (r Resource) Summary() string {
	return strings.Join(append([]string{fmt.Sprintf("%s: %s, %s, %.0f%% rejected",
		r.Status, plural(r.Scenarios, "scenario"), plural(r.Lifecycles, "lifecycle"), 100*r.RejectedShare)}, r.notes()...), "\n")
}
