package triage

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/finding"
)

// Accept marks the findings that an accept block covers.
func Accept(findings []finding.Finding, acceptances []settings.Acceptance) {
	for i, f := range findings {
		if at := slices.IndexFunc(acceptances, func(a settings.Acceptance) bool { return Covers(a, f) }); at >= 0 {
			findings[i].Accepted, findings[i].AcceptedReason = true, acceptances[at].Reason
		}
	}
}

// Covers reports whether an accept block describes a finding. Any of the finding's
// paths will do, since which one comes first can vary with the seed.
func Covers(a settings.Acceptance, f finding.Finding) bool {
	contains := func(text string) bool { return strings.Contains(text, a.Containing) }
	return a.Concerns(f.Resource) && a.Rule == f.Rule &&
		(a.CoversPath(f.Path) || slices.ContainsFunc(f.OtherPaths, a.CoversPath)) &&
		(contains(f.Summary) || slices.ContainsFunc(f.Details, contains))
}

// ListAcceptances says of each accept block whether its finding occurred. It leaves
// out those whose rule this run did not check on their type.
func ListAcceptances(result *report.Report, acceptances []settings.Acceptance, options target.Options) []report.Acceptance {
	var listed []report.Acceptance
	for _, a := range acceptances {
		occurred := slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return Covers(a, f) })
		ruleWasOn := options.Apply && !result.Interrupted && (a.Rule != contract.Upgrade || options.From != "")
		checked := ruleWasOn && slices.ContainsFunc(result.Resources, func(r report.Resource) bool {
			_, skipped := r.RulesNotChecked[a.Rule]
			return a.Concerns(r.Resource) && (r.Status == report.Passed || r.Status == report.Failed) && !skipped
		})
		if occurred || checked {
			listed = append(listed, report.Acceptance{Where: a.Where(), Resource: a.Resource, Rule: a.Rule, Path: a.Path, Reason: a.Reason, Occurred: occurred})
		}
	}
	return listed
}
