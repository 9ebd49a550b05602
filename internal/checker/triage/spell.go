package triage

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/text/printable"
)

// excerpt shortens a long value to the part in which it begins to differ from the others.
func excerpt(text redact.Text, others []redact.Text) redact.Text {
	const lead = longestValue / 3
	runes := []rune(text)
	var differences []int
	for _, version := range others {
		other, common := []rune(version), 0
		for common < min(len(runes), len(other)) && runes[common] == other[common] {
			common++
		}
		if version != text {
			differences = append(differences, common)
		}
	}
	if len(runes) <= longestValue || len(differences) == 0 || slices.Min(differences) < longestValue-lead {
		return printable.Abridge(text, longestValue)
	}
	return "…" + printable.Abridge(text.From(slices.Min(differences)-lead), longestValue)
}

func abridged(d finding.Difference) finding.Difference {
	both := []redact.Text{d.Expected.Value, d.Actual.Value}
	d.Expected.Value, d.Actual.Value = excerpt(both[0], both), excerpt(both[1], both)
	return d
}

// spell writes a value as HCL on one line.
func spell(v cty.Value) string {
	switch {
	case !v.IsKnown():
		return "(known after apply)"
	case v.IsWhollyKnown():
		return scenario.FromCty(v).String()
	}
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	var parts []string
	for key, element := range v.Elements() {
		if !keyed {
			parts = append(parts, spell(element))
		} else if !element.IsNull() {
			parts = append(parts, scenario.QuoteKey(key.AsString())+" = "+spell(element))
		}
	}
	if keyed {
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
