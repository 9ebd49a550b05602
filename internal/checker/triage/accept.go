package triage

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/contract"
)

// Accept marks the findings of which the accept blocks name every attribute, those under "also at" too.
func Accept(findings []finding.Finding, acceptances []settings.Acceptance) {
	for i := range findings {
		accept(&findings[i], acceptances)
	}
}

func accept(f *finding.Finding, acceptances []settings.Acceptance) {
	var unnamed []string
	reason := ""
	for _, attribute := range attributesIn(*f) {
		at := slices.IndexFunc(acceptances, func(a settings.Acceptance) bool { return covers(a, *f, attribute) })
		if at < 0 {
			unnamed = append(unnamed, attribute)
		} else {
			reason = cmp.Or(reason, acceptances[at].Reason)
		}
	}
	if len(unnamed) == 0 {
		f.Accepted, f.AcceptedReason = true, reason
	} else if len(unnamed) <= len(f.OtherPaths) {
		f.UnacceptedPaths = unnamed
	}
}

func attributesIn(f finding.Finding) []string { return append([]string{f.Attribute}, f.OtherPaths...) }

// covers reports whether all that a block says is true of a finding, at one of its attributes.
func covers(a settings.Acceptance, f finding.Finding, attribute string) bool {
	texts := append([]redact.Text{f.Summary, functionsOf(f.Site)}, f.Details...)
	if f.Difference != nil {
		texts = append(texts, f.Difference.Text())
	}
	return a.Concerns(f.Resource) && a.Rule == f.Rule && (a.Kind == "" || a.Kind == f.Kind) &&
		(a.CoversPath(attribute) || attribute == f.Attribute && a.CoversPath(f.Path)) &&
		slices.ContainsFunc(texts, func(text redact.Text) bool { return strings.Contains(string(text), a.Containing) })
}

// functionsOf takes the line out of a crash's site, since any edit moves it. The innermost function
// alone would not do: it is often a library's, in which many faults end.
func functionsOf(site redact.Text) redact.Text {
	innermost, rest := site.Cut(" ")
	if _, caller := rest.Cut(" "); caller != "" {
		return innermost + " " + caller
	}
	return innermost
}

// Baseline returns accept blocks for each finding that is not accepted, as narrow as holds for any seed.
func Baseline(findings []finding.Finding, reason string) (blocks []settings.Acceptance) {
	for _, f := range findings {
		a := settings.Acceptance{Resource: f.Resource, Rule: f.Rule, Reason: reason}
		paths := attributesIn(f)
		switch {
		case len(f.UnacceptedPaths) > 0:
			paths = f.UnacceptedPaths
		case f.Site != "":
			a.Containing = string(functionsOf(f.Site))
		case f.Attribute == "":
			a.Kind = f.Kind
		}
		for _, a.Path = range paths {
			if !f.Accepted && !slices.Contains(blocks, a) {
				blocks = append(blocks, a)
			}
		}
	}
	return blocks
}

// ListAcceptances says of each accept block whether its finding occurred. It leaves
// out those whose rule this run did not check on their type. unlisted holds the
// findings that the report only counts.
func ListAcceptances(result *report.Report, unlisted []finding.Finding, acceptances []settings.Acceptance, options target.Options) []report.Acceptance {
	var listed []report.Acceptance
	for _, a := range acceptances {
		occurred := slices.ContainsFunc(slices.Concat(result.Findings, unlisted), func(f finding.Finding) bool {
			return slices.ContainsFunc(attributesIn(f), func(attribute string) bool { return covers(a, f, attribute) })
		})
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
