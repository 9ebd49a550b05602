package mend

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Format returns the blocks to paste into the settings, each with its risk in a
// comment. The text ends with a newline, unless there are no mends.
func Format(mends []Mend) string {
	file := hclwrite.NewEmptyFile()
	for i, m := range mends {
		if i > 0 {
			file.Body().AppendNewline()
		}
		body := file.Body().AppendNewBlock("mend", []string{m.Type, m.Path}).Body()
		set := func(name string, value cty.Value, risk string) {
			for line := range strings.Lines("Risk: " + risk + "\n") {
				body.AppendUnstructuredTokens(comment(line))
			}
			body.SetAttributeValue(name, value)
		}
		if m.Equivalent != "" {
			set(ArgEquivalent, cty.StringVal(string(m.Equivalent)), equivalenceRisks[m.Equivalent])
		}
		if m.PlanUnknown {
			set(ArgPlanUnknown, cty.True, "the unknown reaches dependents, which are then updated\nor even replaced, and a count or for_each on it fails.")
		}
		if m.FillUnknown {
			set(ArgFillUnknown, cty.True, "if a read gives no value, this is filled with null,\nand the null reaches dependents too.")
		}
		if m.KeepKnown {
			set(ArgKeepKnown, cty.True, "this also stops an update that is wanted for its\nside effect.")
		}
		if len(m.RecomputeWhen) > 0 {
			set(ArgRecomputeWhen, stringList(m.RecomputeWhen), "the server chooses the value anew, even if it was set\noutside Terraform.")
		}
	}
	return string(file.Bytes())
}

// Lines are short, because the CLI wraps a warning at the terminal's width.
var equivalenceRisks = map[Equivalence]string{
	Empty:       "false is not null where the default is true, and\nneither is 0 or \"\" where the default is another value.",
	Order:       "wrong if the order matters to the server, as it does\nfor rules that are tried in turn.",
	Case:        "wrong if the server tells upper from lower case.",
	Whitespace:  "wrong if spacing matters to the server.",
	Number:      "wrong if this is a version or a name: 1.10 is not 1.1.",
	JSON:        "wrong if the exact text matters, as under a signature.",
	YAML:        "wrong if comments or the exact text matter.",
	Duration:    "wrong if a plain number here does not mean seconds.",
	Quantity:    "wrong if this is a tag or a name rather than an amount.",
	Timestamp:   "wrong if the time zone itself matters. A time without\na zone is taken as UTC.",
	CIDR:        "wrong if the exact text of the address matters.",
	TrailingDot: "wrong if a name without the dot is relative to a zone.",
}

func comment(line string) hclwrite.Tokens {
	return hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte("# " + line)}}
}

func stringList(texts []string) cty.Value {
	values := make([]cty.Value, len(texts))
	for i, text := range texts {
		values[i] = cty.StringVal(text)
	}
	return cty.ListVal(values)
}
