package report

import (
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/checker/finding"
)

// A diffLine is a line of a diff, split around the part to highlight.
type diffLine struct {
	// Change is "added", "removed", or empty for a line that stays.
	Change                string
	Label                 string
	Before, Marked, After string
}

// markChange marks what lies between the common start and the common end of two
// texts, unless they have too little in common for that to help.
func markChange(old, updated string) []diffLine {
	a, b := []rune(old), []rune(updated)
	start, end, shorter := 0, 0, min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	if start+end == 0 {
		return []diffLine{{Change: "removed", Before: old}, {Change: "added", Before: updated}}
	}
	line := func(change string, text []rune) diffLine {
		return diffLine{Change: change, Before: string(text[:start]), Marked: string(text[start : len(text)-end]), After: string(text[len(text)-end:])}
	}
	return []diffLine{line("removed", a), line("added", b)}
}

func diffValues(d finding.Difference) []diffLine {
	lines := markChange(string(d.Expected.Value), string(d.Actual.Value))
	width := max(len(d.Expected.Label), len(d.Actual.Label))
	lines[0].Label, lines[1].Label = fmt.Sprintf("%-*s", width, d.Expected.Label), fmt.Sprintf("%-*s", width, d.Actual.Label)
	return lines
}

// diffArguments pairs the arguments of two steps by name.
func diffArguments(old, updated []finding.Argument) (lines []diffLine) {
	find := func(among []finding.Argument, name string) int {
		return slices.IndexFunc(among, func(other finding.Argument) bool { return other.Name == name })
	}
	for _, argument := range old {
		if find(updated, argument.Name) < 0 {
			lines = append(lines, diffLine{Change: "removed", Before: argument.String()})
		}
	}
	for _, argument := range updated {
		switch at := find(old, argument.Name); {
		case at < 0:
			lines = append(lines, diffLine{Change: "added", Before: argument.String()})
		case old[at] == argument:
			lines = append(lines, diffLine{Before: argument.String()})
		default:
			lines = append(lines, markChange(old[at].String(), argument.String())...)
		}
	}
	return lines
}
