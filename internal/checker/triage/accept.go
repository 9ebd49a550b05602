package triage

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/finding"
	"terraform.local/asplanned/internal/redact"
)

// Accept marks the findings that an accept block covers.
func Accept(findings []finding.Finding, acceptances []settings.Acceptance) {
	for i, f := range findings {
		if at := slices.IndexFunc(acceptances, func(a settings.Acceptance) bool { return Covers(a, f) }); at >= 0 {
			findings[i].Accepted, findings[i].AcceptedReason = true, acceptances[at].Reason
		}
	}
}

// Covers reports whether an accept block describes a finding. Each argument that goes wrong
// has a finding of its own, so the other paths are only what follows from one fault. Any
// of them will do, since which one comes first can vary with the seed.
func Covers(a settings.Acceptance, f finding.Finding) bool {
	texts := append([]redact.Text{f.Summary}, f.Details...)
	if f.Difference != nil {
		texts = append(texts, f.Difference.Text())
	}
	return a.Concerns(f.Resource) && a.Rule == f.Rule && (a.Kind == "" || a.Kind == f.Kind) &&
		slices.ContainsFunc(append([]string{f.Path, f.Attribute}, f.OtherPaths...), a.CoversPath) &&
		slices.ContainsFunc(texts, func(text redact.Text) bool { return strings.Contains(string(text), a.Containing) })
}

// Baseline returns an accept block for each finding that has none, as narrow as holds for any seed.
func Baseline(findings []finding.Finding, reason string) (blocks []settings.Acceptance) {
	for _, f := range findings {
		a := settings.Acceptance{Resource: f.Resource, Rule: f.Rule, Path: f.Attribute, Reason: reason}
		switch {
		case f.Kind == "" && f.Path == "":
			a.Containing = string(f.Summary) // the results of 0.1.0 have nothing better
		case f.Kind == "":
			a.Path = f.Path
		case f.Site != "":
			a.Containing, _, _ = strings.Cut(string(f.Site), " ") // the function or the call, since a line's number changes
		case a.Path == "":
			a.Kind = f.Kind
		}
		if !f.Accepted && !slices.Contains(blocks, a) {
			blocks = append(blocks, a)
		}
	}
	return blocks
}

// ListAcceptances says of each accept block whether its finding occurred. It leaves
// out those whose rule this run did not check on their type. unlisted holds the tolerated
// findings that the report only counts.
func ListAcceptances(result *report.Report, unlisted []finding.Finding, acceptances []settings.Acceptance, options target.Options) []report.Acceptance {
	var listed []report.Acceptance
	for _, a := range acceptances {
		occurred := slices.ContainsFunc(slices.Concat(result.Findings, unlisted), func(f finding.Finding) bool { return Covers(a, f) })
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
