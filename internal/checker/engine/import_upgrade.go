package engine

import (
	"bytes"
	"encoding/json"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// rateUpgrade rates the first plan for an object that an older version made from
// the same configuration. Any change breaks the rule, and losing the object is an
// error.
func rateUpgrade(action contract.Action) (severity contract.Severity, broken bool) {
	if action == contract.Update {
		return contract.Warning, true
	}
	return contract.Error, action != contract.NoOp
}

// breaksImport rates the first plan for an imported object, under the configuration
// that made it. An import may be partial, so an update is not a fault.
func breaksImport(action contract.Action) (broken bool) {
	return action != contract.NoOp && action != contract.Update
}

// idOf returns an object's id, or nothing.
func idOf(object cty.Value) string { return values.Text(values.Attribute(object, "id")) }

// mistookID reports whether an import read an object's id as something else, which
// means that it wants another format. Either the id ends up in an attribute that had
// another value, or the imported object has another id.
func mistookID(original, imported cty.Value) bool {
	id := idOf(original)
	if values.Opaque(imported) {
		return false
	}
	for name, value := range imported.Elements() {
		if values.Text(value) == id && values.Text(values.Attribute(original, name.AsString())) != id {
			return true
		}
	}
	return idOf(imported) != "" && idOf(imported) != id
}

// dropUnknownAttributes removes from a stored state the attributes that a type lacks, as
// Terraform does when the schema has changed but its version has not.
func dropUnknownAttributes(state []byte, t cty.Type) ([]byte, error) {
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(state))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		return nil, err
	}
	dropFrom(decoded, t)
	return json.Marshal(decoded)
}

func dropFrom(decoded any, t cty.Type) {
	switch decoded := decoded.(type) {
	case []any:
		for _, element := range decoded {
			if t.IsCollectionType() {
				dropFrom(element, t.ElementType())
			}
		}
	case map[string]any:
		for name, element := range decoded {
			switch {
			case t.IsMapType():
				dropFrom(element, t.ElementType())
			case !t.IsObjectType():
			case t.HasAttribute(name):
				dropFrom(element, t.AttributeType(name))
			default:
				delete(decoded, name)
			}
		}
	}
}
