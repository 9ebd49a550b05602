package checker

import (
	"slices"

	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/settings"
)

// listAcceptances says of each acceptance whether its finding occurred. It
// leaves out those that this run had no chance to see.
func listAcceptances(result *report.Report, acceptances []settings.Acceptance, target Target) []report.Acceptance {
	var listed []report.Acceptance
	for _, a := range acceptances {
		occurred := slices.ContainsFunc(result.Findings, a.Covers)
		ruleWasOn := target.Apply && !result.Interrupted && (a.Rule != "upgrade" || target.From != "")
		if occurred || ruleWasOn && slices.ContainsFunc(result.Resources, func(r report.Resource) bool {
			return a.Concerns(r.Resource) && (r.Status == report.Passed || r.Status == report.Failed) && r.RulesNotChecked[a.Rule] == ""
		}) {
			listed = append(listed, report.Acceptance{Where: a.Where(), Resource: a.Resource, Rule: a.Rule, Path: a.Path, Reason: a.Reason, Occurred: occurred})
		}
	}
	return listed
}
