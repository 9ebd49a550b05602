package examples

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// An Example is the configuration of one resource instance.
type Example struct {
	Where  string
	Config scenario.Value
	// Alias is that of the provider block which the resource names, if any.
	Alias string
}

// Types lists the resource types that occur, in order.
func (s *Set) Types() []string {
	types := map[string]bool{}
	for _, m := range s.modules {
		for _, block := range m.resources {
			types[block.Labels[0]] = true
		}
	}
	return slices.Sorted(maps.Keys(types))
}

// Of evaluates the examples of one type, and adds those that fail to Skipped.
// Values that are sensitive, by the schema or by their variable, are secret.
func (s *Set) Of(resource *schema.Resource) []Example {
	var found []Example
	for _, m := range s.modules {
		for _, block := range m.resources {
			if block.Labels[0] != resource.Name {
				continue
			}
			where := fmt.Sprintf("%s: %s", position(block), strings.Join(block.Labels, "."))
			configs, err := m.instances(block, resource.Object)
			if err != nil {
				s.Skipped = append(s.Skipped, Skip{where, err.Error()})
			}
			for _, config := range configs {
				found = append(found, Example{Where: where, Config: config, Alias: aliasUsedBy(block)})
			}
		}
	}
	return found
}

func position(block *hclsyntax.Block) string {
	return fmt.Sprintf("%s:%d", block.TypeRange.Filename, block.TypeRange.Start.Line)
}

func aliasUsedBy(block *hclsyntax.Block) string {
	if attribute, ok := block.Body.Attributes["provider"]; ok {
		if traversal, diags := hcl.AbsTraversalForExpr(attribute.Expr); !diags.HasErrors() {
			return nameAt(traversal, 1)
		}
	}
	return ""
}

var (
	resourceMeta = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}
	providerMeta = []string{"alias", "version"}
)

// instances evaluates the first few instances of a resource block.
func (m *module) instances(block *hclsyntax.Block, object *schema.Object) ([]scenario.Value, error) {
	scopes, err := m.repetitions(block.Body)
	if err != nil {
		return nil, err
	}
	var configs []scenario.Value
	for _, scope := range scopes {
		config, err := m.config(block.Body, object, scope, resourceMeta)
		if err != nil {
			return nil, err
		}
		configs = append(configs, config)
	}
	return configs, nil
}

func (m *module) config(body *hclsyntax.Body, object *schema.Object, scope scope, meta []string) (scenario.Value, error) {
	config, err := m.body(body, object.Shape(), scope, meta)
	if err == nil {
		_, err = scenario.Decode(config, object)
	}
	return config.Masked(object), err
}

// repetitions returns a scope for each of the first few instances. A resource
// that is switched off by count = 0 is still a good example.
func (m *module) repetitions(body *hclsyntax.Body) ([]scope, error) {
	const most = 3
	if _, counted := body.Attributes["count"]; counted {
		return []scope{{"count": cty.ObjectVal(map[string]cty.Value{"index": cty.Zero})}}, nil
	}
	attribute, ok := body.Attributes["for_each"]
	if !ok {
		return []scope{nil}, nil
	}
	scopes, err := m.iterate(attribute.Expr, "each", nil)
	if err == nil && len(scopes) == 0 {
		err = fmt.Errorf("its for_each is empty")
	}
	return scopes[:min(most, len(scopes))], err
}

// iterate returns a scope for each element of a collection.
func (m *module) iterate(expr hcl.Expression, iterator string, outer scope) ([]scope, error) {
	value, err := m.evaluate(expr, outer)
	if err != nil {
		return nil, err
	}
	collection, marks := value.Unmark()
	if collection.IsNull() || !collection.CanIterateElements() {
		return nil, fmt.Errorf("%s: for_each needs a collection", expr.Range())
	}
	var scopes []scope
	for key, element := range collection.Elements() {
		scopes = append(scopes, outer.with(iterator, cty.ObjectVal(map[string]cty.Value{"key": key, "value": element}).WithMarks(marks)))
	}
	return scopes, nil
}

func (m *module) body(body *hclsyntax.Body, shape schema.Shape, scope scope, meta []string) (scenario.Value, error) {
	body, err := withBlocks(body, shape)
	if err != nil {
		return scenario.Value{}, err
	}
	fields := map[string]scenario.Value{}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if slices.Contains(meta, name) {
			continue
		}
		value, err := m.evaluate(body.Attributes[name].Expr, scope)
		if err != nil {
			return scenario.Value{}, err
		}
		if !value.IsNull() {
			fields[name] = scenario.FromCty(value)
		}
	}
	for _, block := range body.Blocks {
		if slices.Contains(meta, block.Type) {
			continue
		}
		if err := m.addBlocks(fields, block, shape, scope); err != nil {
			return scenario.Value{}, err
		}
	}
	return scenario.Object(fields), nil
}

// addBlocks adds a block, or all that a dynamic block stands for.
func (m *module) addBlocks(fields map[string]scenario.Value, block *hclsyntax.Block, parent schema.Shape, outer scope) error {
	if block.Type != "dynamic" {
		return m.addBlock(fields, block.Type, block.Labels, block.Body, parent, outer)
	}
	content, each := blocksOfType(block.Body, "content"), block.Body.Attributes["for_each"]
	if len(block.Labels) != 1 || len(content) != 1 || each == nil {
		return fmt.Errorf("%s: a dynamic block needs one label, for_each and one content block", position(block))
	}
	name, iterator := block.Labels[0], block.Labels[0]
	if attribute, ok := block.Body.Attributes["iterator"]; ok {
		iterator = hcl.ExprAsKeyword(attribute.Expr)
	}
	scopes, err := m.iterate(each.Expr, iterator, outer)
	if err != nil {
		return err
	}
	for _, scope := range scopes {
		var labels []string
		if attribute, ok := block.Body.Attributes["labels"]; ok {
			value, err := m.evaluate(attribute.Expr, scope)
			if err != nil {
				return err
			}
			for _, label := range scenario.FromCty(value).Items {
				labels = append(labels, label.Text)
			}
		}
		if err := m.addBlock(fields, name, labels, content[0].Body, parent, scope); err != nil {
			return err
		}
	}
	return nil
}

func (m *module) addBlock(fields map[string]scenario.Value, name string, labels []string, body *hclsyntax.Body, parent schema.Shape, scope scope) error {
	shape := parent.Key(name)
	element := shape
	if shape.IsSequence() || shape.IsMap() {
		element = shape.Index(0)
	}
	value, err := m.body(body, element, scope, nil)
	switch {
	case err != nil:
		return err
	case shape.IsSequence():
		fields[name] = scenario.List(append(fields[name].Items, value)...)
	case shape.IsMap() && len(labels) == 1:
		fields[name] = scenario.Object(fields[name].Fields).With(scenario.Path{}.Key(labels[0]), value)
	case shape.IsMap() || fields[name].Kind != scenario.Null:
		return fmt.Errorf("%s: this %s block is repeated, or lacks its label", body.Range(), name)
	default:
		fields[name] = value
	}
	return nil
}
