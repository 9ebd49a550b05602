package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/wire/protocol"
)

// ImportID returns what evaluates the ID of a Key.
func ImportID(expression string) (func(state cty.Value) (string, error), error) {
	parsed, diags := hclsyntax.ParseExpression([]byte(expression), "import_id", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	return func(state cty.Value) (string, error) {
		value, diags := parsed.Value(&hcl.EvalContext{Variables: map[string]cty.Value{trace.Self: state}})
		if diags.HasErrors() {
			return "", diags
		}
		if value, err := convert.Convert(value, cty.String); err == nil && !value.IsNull() {
			return value.AsString(), nil
		}
		return "", fmt.Errorf("%s does not give a string", expression)
	}, nil
}

// templateKey recovers a template by giving it a state in which each top-level
// primitive is a reference to itself.
func templateKey(template func(cty.Value) (string, error), state cty.Value, id string) trace.ImportKey {
	const opening, closing = "⟦", "⟧"
	references := state.AsValueMap()
	for name, value := range references {
		if value.Type().IsPrimitiveType() && !value.IsNull() {
			references[name] = cty.StringVal(opening + trace.Self + "." + name + closing)
		}
	}
	if traced, err := template(cty.ObjectVal(references)); err == nil && strings.Contains(traced, opening) {
		expression := strings.NewReplacer(opening, "${", closing, "}").Replace(scenario.Quote(traced))
		if evaluate, err := ImportID(expression); err == nil {
			if again, err := evaluate(state); err == nil && again == id {
				return trace.ImportKey{ID: expression, FromSettings: true}
			}
		}
	}
	return trace.ImportKey{ID: quoteWithID(id, idOf(state)), FromSettings: true, Literal: true}
}

// quoteWithID quotes a text, with a reference in place of the object's id unless
// that is short enough to be there by chance.
func quoteWithID(text, id string) string {
	const distinctive = 8
	if len(id) < distinctive || scenario.Quote(id) != `"`+id+`"` {
		return scenario.Quote(text)
	}
	return strings.ReplaceAll(scenario.Quote(text), id, "${"+trace.Self+".id}")
}

func identityKey(identity, state cty.Value) trace.ImportKey {
	var key trace.ImportKey
	var entries []string
	for name, value := range identity.Elements() {
		expression := ""
		for attribute, held := range state.Elements() {
			if held.RawEquals(value) && (expression == "" || attribute.RawEquals(name)) {
				expression = trace.Self + "." + attribute.AsString()
			}
		}
		if value.IsNull() {
			continue
		} else if expression == "" {
			expression, key.Literal = scenario.FromCty(value).String(), true
		}
		entries = append(entries, name.AsString()+" = "+expression)
	}
	key.Identity = "{ " + strings.Join(entries, ", ") + " }"
	return key
}

// names lists the arguments that name the object. These are a top-level argument that
// equals its id, and any argument ending in "name" that is part of its id or identity.
func (p *play) names() []scenario.Path {
	id := idOf(p.converged[0].state)
	parts := strings.FieldsFunc(id, func(r rune) bool { return strings.ContainsRune("/:,|", r) })
	for _, value := range protocol.DecodeIdentity(p.entry.State.Identity).Elements() {
		parts = append(parts, scenario.FromCty(value).Text)
	}
	var names []scenario.Path
	p.config.literal.Walk(func(path scenario.Path, v scenario.Value) {
		if v.Kind == scenario.String && v.Text != "" && !v.Secret &&
			(v.Text == id && len(path) == 1 || strings.HasSuffix(path.Last().Key, "name") && slices.Contains(parts, v.Text)) {
			names = append(names, path)
		}
	})
	return names
}
