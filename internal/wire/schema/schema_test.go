package schema

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func element() *Object {
	return NewObject(&Field{Name: "user", Type: cty.String, Optional: true}, &Field{Name: "key", Type: cty.String, Optional: true, Sensitive: true})
}

func TestAnAbsentFieldHasTheValueThatTerraformGivesIt(t *testing.T) {
	plain, dynamic := element(), NewObject(&Field{Name: "any", Type: cty.DynamicPseudoType, Optional: true})
	for name, c := range map[string]struct {
		field Field
		want  cty.Value
	}{
		"a nested list attribute": {Field{Nesting: List, Nested: plain}, cty.NullVal(cty.List(plain.Type))},
		"a single block":          {Field{Block: true, Nesting: Single, Nested: plain}, cty.NullVal(plain.Type)},
		"a group":                 {Field{Block: true, Nesting: Group, Nested: plain}, plain.Empty()},
		"a list of blocks":        {Field{Block: true, Nesting: List, Nested: plain}, cty.ListValEmpty(plain.Type)},
		"a set of blocks":         {Field{Block: true, Nesting: Set, Nested: plain}, cty.SetValEmpty(plain.Type)},
		"a map of blocks":         {Field{Block: true, Nesting: Map, Nested: plain}, cty.MapValEmpty(plain.Type)},
		"a list of dynamic ones":  {Field{Block: true, Nesting: List, Nested: dynamic}, cty.EmptyTupleVal},
		"a map of dynamic ones":   {Field{Block: true, Nesting: Map, Nested: dynamic}, cty.EmptyObjectVal},
	} {
		c.field.Name = "f"
		object := NewObject(&c.field)
		if got := object.Empty(); !got.GetAttr("f").RawEquals(c.want) || len(got.Type().TestConformance(object.Type)) > 0 {
			t.Errorf("%s: got %#v of the type %#v", name, got, object.Type)
		}
	}
}

var account = NewObject(
	&Field{Name: "tokens", Type: cty.Map(cty.String), Optional: true, WriteOnly: true},
	&Field{Name: "login", Block: true, Nesting: Set, Nested: element(), MinItems: 1},
	&Field{Name: "name", Type: cty.String, Required: true})

func TestFieldsAreFoundByName(t *testing.T) {
	if got := account.Shape().Names(); !slices.Equal(got, []string{"login", "name", "tokens"}) {
		t.Errorf("the names are %v", got)
	}
	if account.Field("tokens").Needed() || !account.Field("login").Needed() || account.Field("missing") != nil {
		t.Error("tokens is optional, login needs one block, and nothing is called missing")
	}
}

func TestAShapeFollowsBlocksAndPlainTypesAlike(t *testing.T) {
	login, tokens := account.Shape().Key("login"), account.Shape().Key("tokens")
	for claim, holds := range map[string]bool{
		"login is a sequence of blocks":    login.IsField() && login.IsBlock() && login.IsSequence() && !login.IsMap(),
		"one login is not a field":         !login.Index(0).IsField() && login.Index(0).IsBlock() && login.Index(0).Object != nil,
		"login holds a secret":             login.Hidden() && !login.Secret && login.Index(0).Key("key").Secret && !login.Index(0).Key("user").Hidden(),
		"each token is a secret string":    tokens.IsMap() && tokens.Key("a").Type == cty.String && tokens.Key("a").Secret,
		"what the schema lacks is dynamic": account.Shape().Key("missing").IsDynamic(),
	} {
		if !holds {
			t.Errorf("it does not hold that %s", claim)
		}
	}
}

func TestSecretsAreFoundAtAnyDepth(t *testing.T) {
	value := cty.ObjectVal(map[string]cty.Value{
		"name":   cty.StringVal("public"),
		"login":  cty.SetVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"user": cty.StringVal("u"), "key": cty.StringVal("k")})}),
		"tokens": cty.MapVal(map[string]cty.Value{"a": cty.StringVal("t"), "b": cty.UnknownVal(cty.String), "c": cty.NullVal(cty.String)}),
	})
	if got := account.Shape().Secrets(value); !slices.Equal(got, []string{"k", "t"}) {
		t.Errorf("got %q", got)
	}
}
