package repro

import (
	"fmt"
	"regexp"
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/wire/schema"
)

const (
	importSwitch = "import"
	importedName = "imported"
)

var selfReference = regexp.MustCompile(`(^|\$\{|= )` + trace.Self + `\.(\w+)`)

// importBlocks returns a second resource with the same body, into which a plan
// imports the first one's object. That plan is never applied, so the object
// keeps its one owner.
func (r Repro) importBlocks(body string) string {
	key := "id = " + r.ImportBy.ID
	if r.ImportBy.Identity != "" {
		key = "identity = " + r.ImportBy.Identity
	}
	key = selfReference.ReplaceAllStringFunc(key, func(reference string) string {
		match := selfReference.FindStringSubmatch(reference)
		if field := r.Resource.Field(match[2]); field != nil && (field.Sensitive || r.takesSecret(field)) {
			return fmt.Sprintf("%snonsensitive(%s.%s)", match[1], r.Address(), match[2])
		}
		return match[1] + r.Address() + "." + match[2]
	})
	return fmt.Sprintf(`
variable %[1]q {
type = bool
default = false
}

# Only ever plan with it on: an apply would give the object two owners.
import {
for_each = var.%[1]s ? [0] : []
to = %[2]s.%[3]s[each.value]
%[4]s
}

resource %[2]q %[3]q {
count = var.%[1]s ? 1 : 0

%[5]s}
`, importSwitch, r.Resource.Name, importedName, key, body)
}

func (r Repro) takesSecret(field *schema.Field) bool {
	return slices.ContainsFunc(r.Scenario.Steps, func(step scenario.Step) bool { return step.Config.Fields[field.Name].Secret })
}
