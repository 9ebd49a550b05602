package settings

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/suggest"
)

// An Acceptance describes known findings, which do not fail a run.
type Acceptance struct {
	// Resource is a pattern for path.Match.
	Resource string
	Rule     contract.Rule
	// Path, Kind and Containing narrow it down, unless they are empty.
	Path, Containing string
	Kind             contract.Kind
	Reason           string

	block *hcl.Block
}

var acceptSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "reason", Required: true}, {Name: "path"}, {Name: "kind"}, {Name: "containing"}}}

func decodeAcceptance(block *hcl.Block) (Acceptance, hcl.Diagnostics) {
	content, diags := block.Body.Content(acceptSchema)
	text := func(name string) string {
		attribute, ok := content.Attributes[name]
		if !ok {
			return ""
		}
		value, more := literalText(attribute.Expr)
		value = strings.TrimSpace(value)
		if value == "" && !more.HasErrors() {
			more = errorAt(attribute.Expr.Range(), "Empty "+name,
				"An accepted finding needs a reason. A path, a kind or a text to look for may be left out, but not empty.")
		}
		diags = diags.Extend(more)
		return value
	}
	a := Acceptance{
		Resource: block.Labels[0], Rule: contract.Rule(block.Labels[1]), block: block,
		Path: text("path"), Kind: contract.Kind(text("kind")), Containing: text("containing"), Reason: text("reason"),
	}
	if !a.Rule.Exists() {
		rules := contract.RuleNames()
		diags = diags.Extend(errorAt(block.LabelRanges[1], "Unknown rule",
			"The rules are %s.%s", strings.Join(rules, ", "), suggest.DidYouMean(string(a.Rule), rules)))
	}
	return a, diags
}

// Where returns the file and the line.
func (a Acceptance) Where() string {
	return fmt.Sprintf("%s:%d", a.block.DefRange.Filename, a.block.DefRange.Start.Line)
}

// Format spells the acceptance as a block.
func (a Acceptance) Format() string {
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("accept", []string{a.Resource, string(a.Rule)}).Body()
	set := func(name, value string) {
		if value != "" {
			body.SetAttributeValue(name, cty.StringVal(value))
		}
	}
	set("path", a.Path)
	set("kind", string(a.Kind))
	set("containing", a.Containing)
	set("reason", a.Reason)
	return string(file.Bytes())
}

// Concerns reports whether the acceptance is about a resource type.
func (a Acceptance) Concerns(resource string) bool {
	matched, _ := path.Match(a.Resource, resource) // Check refuses a pattern that matches nothing
	return matched
}

// CoversPath reports whether a finding's path is the acceptance's, or lies below it.
func (a Acceptance) CoversPath(place string) bool {
	return a.Path == "" || strings.HasPrefix(withoutPositions(place)+".", withoutPositions(a.Path)+".")
}

var position = regexp.MustCompile(`\[(\d+|\*|"(\\.|[^"\\])*")\]`)

func withoutPositions(place string) string { return position.ReplaceAllString(place, "") }
