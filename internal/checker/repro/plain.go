package repro

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

// StepTF returns the resource block of one step as a user would write it. A comment
// names each value that is unknown in the plan.
func (r Repro) StepTF(step int) string {
	config := r.Scenario.Steps[step].Config
	var text strings.Builder
	for _, path := range config.Unknowns() {
		fmt.Fprintf(&text, "# %s is unknown until apply.\n", path)
	}
	body := (&writer{steps: 1, secrets: r.Secrets()}).body(valuesByStep{0: config.Known()}, r.Resource.Shape(), nil)
	fmt.Fprintf(&text, "resource %q %q {\n%s}\n", r.Resource.Name, resourceName, body+r.lifecycleBlock())
	return string(hclwrite.Format([]byte(text.String())))
}

// plannedChange matches what a plan prints for the resource. Only the closing brace
// of the resource itself is indented by four spaces.
var plannedChange = regexp.MustCompile(`(?ms)^  # \S+\.(` + resourceName + `|` + importedName + `\[0\]) (will be|must be|is tainted).*?^    \}$`)

var dependentChange = regexp.MustCompile(`(?ms)^  # ` + regexp.QuoteMeta(dependentAddress) + ` will be.*?^    \}$`)

// Diff returns the change that the CLI planned in the command that shows a violation, if any.
func Diff(violation trace.Violation, events []trace.Event, results []Result) string {
	at := len(results) - 1
	if violation.Rule == contract.History {
		// The later commands make the object that the update is compared with.
		at = min(at, max(0, slices.IndexFunc(events, func(e trace.Event) bool { return e.Step == 1 })))
	}
	pattern := plannedChange
	if violation.Kind == trace.StaleForDependents {
		pattern = dependentChange
	}
	return pattern.FindString(strings.ReplaceAll(results[at].Output, "\r\n", "\n"))
}
