package triage

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/contract"
)

// Accept marks the findings that the accept blocks cover.
func Accept(findings []finding.Finding, acceptances []settings.Acceptance) {
	for i, f := range findings {
		matching := slices.DeleteFunc(slices.Clone(acceptances), func(a settings.Acceptance) bool { return !matches(a, f, findings) })
		if len(matching) == 0 {
			continue
		}
		unnamed := slices.DeleteFunc(separateFaults(f), func(path string) bool {
			return slices.ContainsFunc(acceptances, func(a settings.Acceptance) bool { return describes(a, f) && a.CoversPath(path) })
		})
		if len(unnamed) == 0 {
			findings[i].Accepted, findings[i].AcceptedReason = true, matching[0].Reason
		} else {
			findings[i].UnacceptedPaths = unnamed
		}
	}
}

// separateFaults lists the attributes of a finding that must each be accepted. A computed value that
// changes may follow from another, as a hash does. One that is left unknown cannot.
func separateFaults(f finding.Finding) []string {
	if f.Kind != contract.UnknownAfterApply {
		return nil
	}
	return append([]string{f.Attribute}, f.OtherPaths...)
}

// matches reports whether an accept block was written for one of a run's findings.
//
// That is a finding at the block's path. Only if the type has none does "also at" count, and then for
// a single attribute's findings: release 0.1.0, or another seed, may have led with another attribute of the same fault.
func matches(a settings.Acceptance, f finding.Finding, all []finding.Finding) bool {
	if !describes(a, f) {
		return false
	}
	if heads(a, f) {
		return true
	}
	rivals := slices.DeleteFunc(slices.Clone(all), func(other finding.Finding) bool { return other.Resource != f.Resource || !describes(a, other) })
	return !slices.ContainsFunc(rivals, func(other finding.Finding) bool { return heads(a, other) }) && rivals[0].Attribute == f.Attribute
}

func heads(a settings.Acceptance, f finding.Finding) bool {
	return a.CoversPath(f.Path) || a.CoversPath(f.Attribute)
}

// describes reports whether all that a block says is true of a finding, at any of its attributes.
func describes(a settings.Acceptance, f finding.Finding) bool {
	texts := append([]redact.Text{f.Summary, functionsOf(f.Site)}, f.Details...)
	if f.Difference != nil {
		texts = append(texts, f.Difference.Text())
	}
	return a.Concerns(f.Resource) && a.Rule == f.Rule && (a.Kind == "" || a.Kind == f.Kind) &&
		(heads(a, f) || slices.ContainsFunc(f.OtherPaths, a.CoversPath)) &&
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
		paths := []string{f.Attribute}
		switch {
		case len(f.UnacceptedPaths) > 0:
			paths = f.UnacceptedPaths
		case f.Kind == "" && f.Path == "":
			a.Containing = string(f.Summary) // the results of 0.1.0 have nothing better
		case f.Kind == "":
			paths = append([]string{f.Path}, f.OtherPaths...)
		case f.Site != "":
			a.Containing = string(functionsOf(f.Site))
		case f.Attribute == "":
			a.Kind = f.Kind
		default:
			paths = append(paths, separateFaults(f)...)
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
// out those whose rule this run did not check on their type. unlisted holds the tolerated
// findings that the report only counts.
func ListAcceptances(result *report.Report, unlisted []finding.Finding, acceptances []settings.Acceptance, options target.Options) []report.Acceptance {
	var listed []report.Acceptance
	for _, a := range acceptances {
		occurred := slices.ContainsFunc(slices.Concat(result.Findings, unlisted), func(f finding.Finding) bool { return describes(a, f) })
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
