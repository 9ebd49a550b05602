package triage

import (
	"slices"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/target"
)

// SetAsideTolerated takes out the failures that Terraform tolerates from the legacy SDK. It
// puts those into words as they are, since no time should go into shrinking them.
func SetAsideTolerated(t *target.Target, failures []*Failure) (others []*Failure, tolerated []finding.Finding) {
	for _, f := range failures {
		if f.violation.Tolerated {
			tolerated = append(tolerated, Describe(t, f))
		} else {
			others = append(others, f)
		}
	}
	return others, tolerated
}

// AttributesOf lists in order the attributes of the findings in one resource type.
func AttributesOf(findings []finding.Finding, resource string) (attributes []string) {
	for _, f := range findings {
		if f.Resource == resource {
			attributes = append(append(attributes, f.Attribute), f.OtherPaths...)
		}
	}
	slices.Sort(attributes)
	return slices.Compact(attributes)
}
