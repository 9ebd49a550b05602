// Package settings reads asplanned.hcl, in which a provider's team tells the
// checker what it cannot work out for itself.
package settings

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// Describes reports whether the file has a block for a resource type.
func (f *File) Describes(resourceType string) bool { return f.resources[resourceType] != nil }

// Resource evaluates the block of a type that the file describes, after Check and
// once its prerequisites are in Objects. Entries that need what an uncreated
// prerequisite would compute are left out, and listed.
func (f *File) Resource(resource *schema.Resource) (evaluated Resource, skipped []examples.Skip, err error) {
	block := f.resources[resource.Name]
	evaluated = Resource{Hints: map[string][]scenario.Value{}, Fixed: map[string]scenario.Value{}}
	var diags hcl.Diagnostics
	each := func(entries []entry, take func(name string, shape schema.Shape, v scenario.Value) error) {
		for _, e := range entries {
			value, err := f.evaluator.Value(e.value, nil)
			if err == nil {
				shape, _ := shapeAt(e.name, resource, e.at) // Check has found it
				err = take(e.name, shape, scenario.FromCty(value))
			}
			if errors.Is(err, examples.ErrNotCreated) {
				skipped = append(skipped, examples.Skip{Where: fmt.Sprintf("%s:%d: %s", f.Name, e.at.Start.Line, e.name), Reason: err.Error()})
			} else if err != nil {
				diags = diags.Extend(errorFrom(err, e.value.Range(), "Invalid value"))
			}
		}
	}
	each(block.fixed, func(name string, shape schema.Shape, v scenario.Value) (err error) {
		evaluated.Fixed[name], err = fit(v, shape)
		return err
	})
	each(block.hints, func(name string, shape schema.Shape, v scenario.Value) (err error) {
		evaluated.Hints[name], err = fitHints(v, shape)
		return err
	})
	if block.importID != nil {
		evaluated.ImportID = func(state cty.Value) (string, error) { return f.importID(block.importID, state) }
	}
	return evaluated, skipped, f.format(diags)
}

// fit requires that a value suits a place, and marks what is secret there.
func fit(v scenario.Value, shape schema.Shape) (scenario.Value, error) {
	field := schema.Field{Name: shape.Field.Name, Type: shape.Type, Optional: true}
	if shape.IsField() {
		field = *shape.Field
	} else if shape.Object != nil {
		field.Nesting, field.Nested = schema.Single, shape.Object
	}
	field.Sensitive = shape.Secret
	holder, config := schema.NewObject(&field), scenario.Object(map[string]scenario.Value{field.Name: v})
	_, err := scenario.Decode(config, holder)
	return config.Masked(holder).Fields[field.Name], err
}

// fitHints takes values for a whole collection or for its elements, since both
// places have one name.
func fitHints(list scenario.Value, shape schema.Shape) ([]scenario.Value, error) {
	if list.Kind != scenario.Sequence {
		return nil, errors.New(`A hint is a list of values to try, such as ["a", "b"]`) //nolint:staticcheck // it is a diagnostic's detail
	}
	var hints []scenario.Value
	for _, v := range list.Items {
		hint, err := fit(v, shape)
		for inner := shape; err != nil && (inner.IsSequence() || inner.IsMap()); {
			inner = inner.Index(0)
			hint, err = fit(v, inner)
		}
		if err != nil {
			return nil, err
		}
		hints = append(hints, hint)
	}
	return hints, nil
}

func (f *File) importID(template hcl.Expression, state cty.Value) (string, error) {
	value, err := f.evaluator.Value(template, map[string]cty.Value{self: state})
	if err != nil {
		return "", err
	}
	value, _ = value.UnmarkDeep()
	if value, err = convert.Convert(value, cty.String); err != nil || value.IsNull() {
		return "", fmt.Errorf("%s: import_id does not give a string", template.Range())
	}
	return value.AsString(), nil
}

// A Resource is what the settings say about one resource type, evaluated. The
// zero value is for a type without settings.
type Resource struct {
	// Hints holds values to try first, by schema path, such as "rule.status".
	Hints map[string][]scenario.Value
	// Fixed holds top-level arguments that have this value in every step, are
	// never unknown, and are never shrunk.
	Fixed map[string]scenario.Value
	// ImportID makes the import ID of an object from its state. It is nil if the
	// settings give no template.
	ImportID func(state cty.Value) (string, error)
}
