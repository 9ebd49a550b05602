package faulty

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// nested has every kind of nesting, each with a computed attribute that it fills
// wherever Terraform's proposal has not carried a prior value over. So its
// actions show whether the proposal was right. When broken, it drops null
// values from inside its dynamic attribute.
func nested(_ *provider, broken bool) resource {
	element := func() []*tfprotov6.SchemaAttribute {
		return attributes(required("name", tftypes.String), optional("weight", tftypes.Number), computed("serial", tftypes.String))
	}
	block := func(name string, nesting tfprotov6.SchemaNestedBlockNestingMode) *tfprotov6.SchemaNestedBlock {
		return &tfprotov6.SchemaNestedBlock{TypeName: name, Nesting: nesting, Block: &tfprotov6.SchemaBlock{Attributes: element()}}
	}
	inner := func(name string, nesting tfprotov6.SchemaObjectNestingMode) *tfprotov6.SchemaAttribute {
		return &tfprotov6.SchemaAttribute{Name: name, Optional: true, NestedType: &tfprotov6.SchemaObject{Nesting: nesting, Attributes: element()}}
	}
	rule := block("rule", tfprotov6.SchemaNestedBlockNestingModeList)
	rule.Block.BlockTypes = append(rule.Block.BlockTypes, block("filter", tfprotov6.SchemaNestedBlockNestingModeSingle))
	token := optional("token", tftypes.String)
	token.WriteOnly = true
	return resource{
		attributes: attributes(
			optional("manifest", tftypes.DynamicPseudoType), token,
			optional("tags", tftypes.Map{ElementType: tftypes.String}), optional("zones", tftypes.Set{ElementType: tftypes.String}),
			optional("point", tftypes.Object{AttributeTypes: map[string]tftypes.Type{"x": tftypes.Number, "y": tftypes.Number}}),
			inner("one", tfprotov6.SchemaObjectNestingModeSingle), inner("many", tfprotov6.SchemaObjectNestingModeList),
			inner("unique", tfprotov6.SchemaObjectNestingModeSet), inner("named", tfprotov6.SchemaObjectNestingModeMap)),
		blocks: []*tfprotov6.SchemaNestedBlock{
			rule, block("member", tfprotov6.SchemaNestedBlockNestingModeSet), block("route", tfprotov6.SchemaNestedBlockNestingModeMap),
		},
		plan: func(_, planned object) []string {
			planned["token"] = tftypes.NewValue(tftypes.String, nil)
			planned.eachSerial(func(serial tftypes.Value) tftypes.Value {
				if serial.IsNull() {
					return unknown(tftypes.String)
				}
				return serial
			})
			return []string{"zones"}
		},
		apply: func(_ context.Context, _, result object) error {
			result.eachSerial(func(serial tftypes.Value) tftypes.Value {
				if !serial.IsKnown() {
					return text(newID())
				}
				return serial
			})
			if broken {
				result["manifest"] = withoutNulls(result["manifest"])
			}
			return nil
		},
	}
}

func (o object) eachSerial(change func(tftypes.Value) tftypes.Value) {
	for name, value := range o {
		// The callback returns no error.
		o[name], _ = tftypes.Transform(value, func(path *tftypes.AttributePath, part tftypes.Value) (tftypes.Value, error) {
			if last := path.LastStep(); last != nil && last.Equal(tftypes.AttributeName("serial")) {
				return change(part), nil
			}
			return part, nil
		})
	}
}

func withoutNulls(value tftypes.Value) tftypes.Value {
	if _, isObject := value.Type().(tftypes.Object); !isObject || value.IsNull() {
		return value
	}
	fields := maps.Clone(as[map[string]tftypes.Value](value))
	maps.DeleteFunc(fields, func(_ string, field tftypes.Value) bool { return field.IsNull() })
	types := map[string]tftypes.Type{}
	for name, field := range fields {
		types[name] = field.Type()
	}
	return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, fields)
}
