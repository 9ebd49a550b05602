package engine

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestAnIDThatLandsElsewhereWasMistaken(t *testing.T) {
	state := func(id, result string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(id), "result": cty.StringVal(result)})
	}
	original := state("none", "hunter2")
	if !mistookID(original, state("none", "none")) || !mistookID(original, state("other", "")) || mistookID(original, state("none", "")) {
		t.Error("misjudged")
	}
}

func TestAttributesThatTheSchemaLacksAreDropped(t *testing.T) {
	element := cty.Object(map[string]cty.Type{"k": cty.String})
	object := cty.Object(map[string]cty.Type{"any": cty.DynamicPseudoType, "list": cty.List(element), "map": cty.Map(element)})
	state := []byte(`{"any":{"value":{"x":9007199254740993}},"gone":1,"list":[{"gone":1,"k":"a"}],"map":{"gone":{"gone":1}}}`)
	got, err := dropUnknownAttributes(state, object)
	if want := `{"any":{"value":{"x":9007199254740993}},"list":[{"k":"a"}],"map":{"gone":{}}}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
