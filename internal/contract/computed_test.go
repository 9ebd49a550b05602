package contract_test

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/encoding/protowire"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/protocol"
)

// schemaWithBlock encodes the reply of a provider whose type "a" has a list of blocks "b". Our
// definition of the protocol lacks the flag that makes those computed.
func schemaWithBlock(computed bool) []byte {
	holding := func(number protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
	}
	const nestingList, computedFlag = "\x18\x02", "\x40"
	block := protowire.AppendVarint(append(holding(1, []byte("b")), nestingList+computedFlag...), protowire.EncodeBool(computed))
	return holding(2, append(holding(1, []byte("a")), holding(2, holding(2, holding(3, block)))...))
}

func TestAProviderMayFillAComputedBlockThatIsNotConfigured(t *testing.T) {
	with := func(blocks cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"b": blocks}) }
	absent, one := cty.NullVal(cty.List(cty.EmptyObject)), cty.ListVal([]cty.Value{cty.EmptyObjectVal})
	two, unknown := cty.ListVal([]cty.Value{cty.EmptyObjectVal, cty.EmptyObjectVal}), cty.UnknownVal(one.Type())
	for _, c := range []struct {
		computed        bool
		config, planned cty.Value
		valid           bool
	}{{true, absent, one, true}, {true, absent, unknown, true}, {true, one, two, false}, {true, one, unknown, false}, {false, absent, one, false}} {
		catalog, err := protocol.DecodeCatalog(schemaWithBlock(c.computed), 6)
		if err != nil {
			t.Fatal(err)
		}
		resource, err := catalog.Resource("a")
		if err != nil {
			t.Fatal(err)
		}
		if found := contract.CheckPlan(resource.Object, cty.NullVal(resource.Type), with(c.config), with(c.planned)); (len(found) == 0) != c.valid {
			t.Errorf("%#v: got %v", c, found)
		}
	}
}
