package examples

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// blocksNamed returns the blocks of another example that a reference leads to, such as
// the metadata blocks for a_thing.b.metadata. A prerequisite takes that example's place.
func (m *module) blocksNamed(reference Reference) hclsyntax.Blocks {
	if _, isPrerequisite := m.objects[reference.Address]; isPrerequisite {
		return nil
	}
	for _, resource := range m.resources {
		if resource.Labels[0]+"."+resource.Labels[1] == reference.Address {
			return blocksOfType(resource.Body, reference.Attribute)
		}
	}
	return nil
}

// blocksValue gives the arguments that are written in blocks of one type. Their schema may
// be another provider's, so the rest of the reference tells a single block from a list.
func (m *module) blocksValue(blocks hclsyntax.Blocks, rest hcl.Traversal) cty.Value {
	if nameAt(rest, 0) != "" {
		return m.bodyValue(blocks[0].Body, rest)
	}
	var elements []cty.Value
	for _, block := range blocks {
		elements = append(elements, m.bodyValue(block.Body, rest[min(1, len(rest)):]))
	}
	return cty.TupleVal(elements)
}

// bodyValue leaves unknown what cannot be evaluated, which matters only if it is used.
func (m *module) bodyValue(body *hclsyntax.Body, rest hcl.Traversal) cty.Value {
	wanted := nameAt(rest, 0)
	attributes := map[string]cty.Value{}
	if wanted != "" {
		attributes[wanted] = cty.DynamicVal // computed, unless it is written below
	}
	for name, attribute := range body.Attributes {
		value, err := m.once(attribute.SrcRange.String(), func() (cty.Value, error) { return m.evaluate(attribute.Expr, nil) })
		if err != nil {
			value = cty.DynamicVal
		}
		attributes[name] = value
	}
	for i, block := range body.Blocks {
		if slices.ContainsFunc(body.Blocks[:i], func(earlier *hclsyntax.Block) bool { return earlier.Type == block.Type }) {
			continue
		}
		var inner hcl.Traversal
		if block.Type == wanted {
			inner = rest[1:]
		}
		attributes[block.Type] = m.blocksValue(blocksOfType(body, block.Type), inner)
	}
	return cty.ObjectVal(attributes)
}
