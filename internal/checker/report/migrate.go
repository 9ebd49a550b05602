package report

import (
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/plugin"
)

var (
	position = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)
	callName = regexp.MustCompile(`^The provider (?:ended during|did not answer) (\w+)`)
	// kindsBySummary holds the kinds that have no attribute, but for a failed call.
	kindsBySummary = map[contract.Kind]*regexp.Regexp{
		contract.ObjectGone:         regexp.MustCompile(`^[^:]* gone, `),
		contract.ObjectKept:         regexp.MustCompile(`^[^:]*(keeps|still holds) the object`),
		contract.WrongAction:        regexp.MustCompile(`^The action changed|^[^:]*replaces it`),
		contract.InvalidReplacePath: regexp.MustCompile(`^The plan asks for a replacement because`),
	}
)

// migrate gives a finding of release 0.1.0, which has no kind, the fields by which later ones are told apart.
func migrate(f *finding.Finding) {
	if f.Kind != "" {
		return
	}
	f.Attribute = position.ReplaceAllString(f.Path, "")
	f.Notes = slices.DeleteFunc(slices.Clone(f.Details), func(detail redact.Text) bool {
		return f.Difference != nil && detail == f.Difference.Text()
	})
	if f.Path != "" {
		return
	}
	f.Kind = contract.CallFailed
	for kind, summary := range kindsBySummary {
		if summary.MatchString(string(f.Summary)) {
			f.Kind = kind
		}
	}
	if call := callName.FindStringSubmatch(string(f.Summary)); call != nil {
		crash := plugin.Crash{Call: call[1]}
		for _, detail := range f.Details {
			if frame, ok := strings.CutPrefix(string(detail), "at "); ok {
				crash.Frames = append(crash.Frames, frame)
			}
		}
		f.Site = redact.Secrets{}.Redact(crash.Site())
	}
}
