package settings

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend"
)

var mendArguments = []string{mend.ArgEquivalent, mend.ArgPlanUnknown, mend.ArgFillUnknown, mend.ArgKeepKnown, mend.ArgRecomputeWhen}

func (d *decoder) decodeMend(block *hclsyntax.Block) {
	m := mend.Mend{Where: d.where(block.TypeRange)}
	if d.hasLabels(block, 2, `mend "example_cluster" "node_pool.disk_size" { ... }`) {
		m.Type, m.Path = block.Labels[0], block.Labels[1]
		if !hclsyntax.ValidIdentifier(m.Type) {
			d.addf(block.LabelRanges[0], "%q is not a valid resource type. A mend names one type, without a pattern or a resource's name.", m.Type)
		}
		d.checkPath(m.Path, block.LabelRanges[1])
	}
	if len(block.Body.Attributes) == 0 {
		d.addf(block.TypeRange, "this mend is empty. Give it one of: %s.", strings.Join(mendArguments, ", "))
	}
	for name, attribute := range block.Body.Attributes {
		switch name {
		case mend.ArgEquivalent:
			m.Equivalent = d.equivalence(attribute)
		case mend.ArgPlanUnknown:
			m.PlanUnknown = d.isOn(m, attribute)
		case mend.ArgFillUnknown:
			m.FillUnknown = d.isOn(m, attribute)
		case mend.ArgKeepKnown:
			m.KeepKnown = d.isOn(m, attribute)
		case mend.ArgRecomputeWhen:
			m.RecomputeWhen = d.paths(attribute)
		default:
			d.addf(attribute.NameRange, "%q is not a valid argument of a mend.%s", name, hint(name, mendArguments))
		}
	}
	if !m.DoesNothing() && !slices.ContainsFunc(d.file.Mends, m.Equal) {
		d.file.Mends = append(d.file.Mends, m)
	}
}

// position matches the [0], ["key"] or [*] with which Terraform's messages name an element.
var position = regexp.MustCompile(`\[[^\]]*\]`)

func (d *decoder) checkPath(path string, at hcl.Range) {
	plain := strings.Trim(position.ReplaceAllString(path, ""), ".")
	switch {
	case slices.Contains(strings.Split(plain, "."), ""):
		d.addf(at, "%q is not a valid attribute path. Write names with dots between them, as in \"node_pool.disk_size\".", path)
	case plain != path:
		d.addf(at, "%q is not a valid attribute path: it has only names, with dots between them and no positions. Did you mean %q?", path, plain)
	}
}

func (d *decoder) equivalence(attribute *hclsyntax.Attribute) mend.Equivalence {
	value, ok := d.literal(attribute)
	if !ok {
		return ""
	}
	if !isString(value) {
		d.addf(attribute.Expr.Range(), `equivalent takes one name, as in equivalent = "duration". For several, write a mend block for each.`)
		return ""
	}
	var names []string
	for _, known := range mend.Equivalences() {
		names = append(names, string(known))
	}
	name := value.AsString()
	if !slices.Contains(names, name) {
		slices.Sort(names)
		d.addf(attribute.Expr.Range(), "%q is not a valid equivalence.%s", name, hint(strings.ToLower(name), names))
	}
	return mend.Equivalence(name)
}

// A switchKey names one true-or-false argument for one attribute.
type switchKey struct{ resourceType, path, argument string }

type switchUse struct {
	on   bool
	line int
}

// isOn reads a true-or-false argument, on which all blocks for an attribute must agree.
func (d *decoder) isOn(m mend.Mend, attribute *hclsyntax.Attribute) bool {
	value, ok := d.literal(attribute)
	if !ok {
		return false
	}
	if value.Type() != cty.Bool {
		d.addf(attribute.Expr.Range(), "%s takes true or false, without quotes.", attribute.Name)
		return false
	}
	key := switchKey{m.Type, m.Path, attribute.Name}
	if earlier, seen := d.switches[key]; seen && earlier.on != value.True() {
		d.addf(attribute.NameRange, "line %d sets %s to %t for the same attribute. Keep one of the two.", earlier.line, attribute.Name, earlier.on)
	}
	d.switches[key] = switchUse{value.True(), attribute.NameRange.Start.Line}
	return value.True()
}

// paths reads a list of attribute paths, each with or without quotes.
func (d *decoder) paths(attribute *hclsyntax.Attribute) []string {
	list, ok := attribute.Expr.(*hclsyntax.TupleConsExpr)
	if !ok || len(list.Exprs) == 0 {
		d.addf(attribute.Expr.Range(), `%s takes a list of one or more arguments of the resource, as in ["recurrence"].`, attribute.Name)
		return nil
	}
	var paths []string
	for _, element := range list.Exprs {
		path, ok := pathText(element)
		if !ok {
			d.addf(element.Range(), `each element of %s names an argument of the resource, as in "schedule.recurrence".`, attribute.Name)
			continue
		}
		d.checkPath(path, element.Range())
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func pathText(expr hclsyntax.Expression) (string, bool) {
	switch expr := expr.(type) {
	case *hclsyntax.TemplateExpr:
		if !expr.IsStringLiteral() {
			return "", false
		}
		value := expr.Parts[0].(*hclsyntax.LiteralValueExpr).Val
		if !isString(value) {
			return "", false
		}
		return value.AsString(), true
	case *hclsyntax.ScopeTraversalExpr:
		path := expr.Traversal.RootName()
		for _, step := range expr.Traversal[1:] {
			name, ok := step.(hcl.TraverseAttr)
			if !ok {
				return "", false
			}
			path += "." + name.Name
		}
		return path, true
	default:
		return "", false
	}
}
