package contract

import (
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// An Action is what a plan does to a resource.
type Action string

// The actions.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// ChooseAction derives the action from a plan. A path that the provider says
// needs a replacement counts only if its value may change, or is write-only.
// It returns the paths that count, and those that lead nowhere in either value.
func ChooseAction(object *schema.Object, prior, planned cty.Value, requiresReplace []cty.Path) (action Action, forcing, invalid []cty.Path) {
	if prior.IsNull() {
		return Create, nil, nil
	}
	writeOnly := false
	for _, path := range requiresReplace {
		before, inPrior := values.Follow(prior, path)
		after, inPlan := values.Follow(planned, path)
		switch {
		case !inPrior && !inPlan:
			invalid = append(invalid, path)
		case isWriteOnly(object, path):
			forcing, writeOnly = append(forcing, path), true
		case !values.Equal(before, after):
			forcing = append(forcing, path)
		}
	}
	switch {
	case writeOnly:
		return Replace, forcing, invalid
	case values.Equal(prior, planned):
		return NoOp, nil, invalid
	case len(forcing) > 0:
		return Replace, forcing, invalid
	default:
		return Update, nil, invalid
	}
}

// ActionHolds reports whether the action at apply is what the first plan promised.
// Only an update may turn out to be unnecessary.
func ActionHolds(first, second Action) bool {
	return first == second || first == Update && second == NoOp
}

// Compare returns what two values hold at each of the paths.
func Compare(earlier, later cty.Value, paths []cty.Path) []Mismatch {
	var found []Mismatch
	for _, path := range paths {
		before, _ := values.Follow(earlier, path)
		after, _ := values.Follow(later, path)
		found = append(found, mismatch(path, before, after)...)
	}
	return found
}

func isWriteOnly(object *schema.Object, path cty.Path) bool {
	field := object.Shape().At(path).Field
	return field != nil && field.WriteOnly
}

// NormaliseBlocks tidies the result of a Read as Terraform does: blocks that are
// null or unknown take the form that a configuration would give them.
func NormaliseBlocks(object *schema.Object, value cty.Value) cty.Value {
	if values.Opaque(value) {
		return value
	}
	var attributes map[string]cty.Value
	for _, field := range object.Fields {
		if !field.Block || field.Nesting == schema.Map || field.Type.HasDynamicTypes() {
			continue
		}
		if attributes == nil {
			attributes = value.AsValueMap()
		}
		switch blocks := attributes[field.Name]; {
		case blocks.IsNull():
			attributes[field.Name] = field.Empty()
		case !blocks.IsKnown():
			attributes[field.Name] = unknownStub(field)
		case field.HoldsOne():
			attributes[field.Name] = NormaliseBlocks(field.Nested, blocks)
		default:
			attributes[field.Name] = values.MapElements(blocks, func(_, block cty.Value) cty.Value { return NormaliseBlocks(field.Nested, block) })
		}
	}
	if attributes == nil {
		return value
	}
	return cty.ObjectVal(attributes)
}

// unknownStub returns one block whose attributes are all unknown.
func unknownStub(field *schema.Field) cty.Value {
	attributes := map[string]cty.Value{}
	for _, inner := range field.Nested.Fields {
		attributes[inner.Name] = cty.UnknownVal(inner.Type)
	}
	stub := NormaliseBlocks(field.Nested, cty.ObjectVal(attributes))
	switch field.Nesting {
	case schema.List:
		return cty.ListVal([]cty.Value{stub})
	case schema.Set:
		return cty.SetVal([]cty.Value{stub})
	default:
		return stub
	}
}
