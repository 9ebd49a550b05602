package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/text/suggest"
	"terraform.local/asplanned/internal/wire/schema"
)

// self is the name of the object in an import template.
const self = "self"

// A Catalog is a provider's resource types.
type Catalog interface {
	Resources() []string
	Resource(name string) (*schema.Resource, error)
}

// Check looks up every name in the file in a provider's schema, so that a mistake
// shows before anything is created, even in a type that this run leaves out.
func (f *File) Check(catalog Catalog) error {
	if f.parsed == nil {
		return nil
	}
	var diags hcl.Diagnostics
	for _, name := range slices.Sorted(maps.Keys(f.resources)) {
		r := f.resources[name]
		resource, more := typeOf(r.Block, catalog)
		if resource != nil {
			more = r.check(resource)
		}
		diags = diags.Extend(more)
	}
	traversals := examples.Traversals(f.parsed.Body.(*hclsyntax.Body))
	for _, p := range f.Prerequisites {
		resource, more := typeOf(p.block, catalog)
		if resource != nil {
			more = checkBody(bodyOf(p.block), resource.Object, "depends_on")
			for _, traversal := range traversals {
				if reference := examples.ReferenceIn(traversal); reference.Address == p.Address() && reference.Attribute != "" {
					_, missing := shapeAt(reference.Attribute, resource, traversal.SourceRange())
					more = more.Extend(missing)
				}
			}
		}
		diags = diags.Extend(more)
	}
	for _, a := range f.Accepted {
		diags = diags.Extend(a.check(catalog))
	}
	return f.format(diags)
}

func typeOf(block *hcl.Block, catalog Catalog) (*schema.Resource, hcl.Diagnostics) {
	resource, err := catalog.Resource(block.Labels[0])
	if err != nil {
		hint := suggest.DidYouMean(block.Labels[0], catalog.Resources())
		return nil, errorAt(block.LabelRanges[0], "Unknown resource type", "%s%s", printable.Sentence(err), hint)
	}
	return resource, nil
}

func (r *resourceBlock) check(resource *schema.Resource) (diags hcl.Diagnostics) {
	for _, e := range slices.Concat(r.fixed, r.hints) {
		shape, more := shapeAt(e.name, resource, e.at)
		if !more.HasErrors() && !shape.Field.Configurable() {
			more = errorAt(e.at, "Read-only attribute", "The provider computes %s, so no configuration can set it.", e.name)
		}
		diags = diags.Extend(more)
	}
	for _, e := range r.fixed {
		if outer, _, nested := strings.Cut(e.name, "."); nested {
			diags = diags.Extend(errorAt(e.at, "Nested argument", "Only a whole argument can be fixed. Fix all of %s, or give this value in hints.", outer))
		}
	}
	if r.importID != nil {
		for _, traversal := range r.importID.Variables() {
			if name, ok := strings.CutPrefix(examples.ReferenceIn(traversal).Address, self+"."); ok && name != "" {
				_, more := shapeAt(name, resource, traversal.SourceRange())
				diags = diags.Extend(more)
			}
		}
	}
	return diags
}

func (a Acceptance) check(catalog Catalog) hcl.Diagnostics {
	resource, diags := typeOf(a.block, catalog)
	if resource == nil && slices.ContainsFunc(catalog.Resources(), a.Concerns) {
		return nil
	}
	if resource == nil || a.Path == "" {
		return diags
	}
	// A finding's path may go on into the keys of a map, which no schema lists.
	names := strings.Split(withoutPositions(a.Path), ".")
	for i := range names {
		shape, diags := shapeAt(strings.Join(names[:i+1], "."), resource, bodyOf(a.block).Attributes["path"].Expr.Range())
		if diags.HasErrors() || shape.IsMap() {
			return diags
		}
	}
	return nil
}

// shapeAt follows a name such as "rule.status" through any collections on its way.
func shapeAt(schemaPath string, resource *schema.Resource, at hcl.Range) (schema.Shape, hcl.Diagnostics) {
	shape, parent := resource.Shape(), resource.Name
	for name := range strings.SplitSeq(schemaPath, ".") {
		for shape.IsSequence() || shape.IsMap() {
			shape = shape.Index(0)
		}
		if !shape.IsDynamic() && !slices.Contains(shape.Names(), name) {
			return shape, errorAt(at, "Unknown attribute", "%s has no attribute %q.%s", parent, name, suggest.DidYouMean(name, shape.Names()))
		}
		shape, parent = shape.Key(name), parent+"."+name
	}
	return shape, nil
}

func checkBody(body *hclsyntax.Body, object *schema.Object, meta ...string) (diags hcl.Diagnostics) {
	field := func(name string, at hcl.Range) *schema.Field {
		if object.Field(name) == nil && !slices.Contains(meta, name) {
			hint := suggest.DidYouMean(name, object.Shape().Names())
			diags = diags.Extend(errorAt(at, "Unsupported argument", "The schema has nothing called %q here.%s", name, hint))
		}
		return object.Field(name)
	}
	for name, attribute := range body.Attributes {
		field(name, attribute.NameRange)
	}
	for _, block := range body.Blocks {
		if block.Type == "dynamic" {
			continue // it is checked when it is evaluated
		}
		if found := field(block.Type, block.TypeRange); found != nil && found.Nested != nil {
			diags = diags.Extend(checkBody(block.Body, found.Nested))
		}
	}
	return diags
}
