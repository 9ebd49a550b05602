package bucketlifecycle

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// The framework looks up the schema of every value in every rule, several times
// a call. At each step of each look-up it copies a block's attributes and works
// out its type anew, which is most of what a long plan costs. What follows gives
// the same answers without that.

func blockObject(a attributes, b blocks) schema.NestedBlockObject {
	object := schema.NestedBlockObject{Attributes: a, Blocks: b}
	object.CustomType = object.Type()
	return object
}

type fastList struct{ schema.ListNestedBlock }

func (l fastList) ApplyTerraform5AttributePathStep(step tftypes.AttributePathStep) (any, error) {
	if _, ok := step.(tftypes.ElementKeyInt); ok {
		return fastObject{l.NestedObject}, nil
	}
	return l.ListNestedBlock.ApplyTerraform5AttributePathStep(step)
}

type fastObject struct{ schema.NestedBlockObject }

func (o fastObject) ApplyTerraform5AttributePathStep(step tftypes.AttributePathStep) (any, error) {
	name, _ := step.(tftypes.AttributeName)
	if attribute, ok := o.Attributes[string(name)]; ok {
		return attribute, nil
	}
	if block, ok := o.Blocks[string(name)]; ok {
		return block, nil
	}
	return o.NestedBlockObject.ApplyTerraform5AttributePathStep(step)
}
