package contract

import (
	"bytes"
	"encoding/json"

	"github.com/zclconf/go-cty/cty"
)

// JudgeUpgrade rates the first plan for an object that an older version made from
// the same configuration. Any change breaks the rule, and losing the object is an
// error.
func JudgeUpgrade(action Action) (severity Severity, broken bool) {
	if action == Update {
		return Warning, true
	}
	return Error, action != NoOp
}

// JudgeImport rates the first plan for an imported object, under the configuration
// that made it. An import may be partial, so an update is no fault.
func JudgeImport(action Action) (broken bool) { return action != NoOp && action != Update }

// IDOf returns an object's id, or nothing.
func IDOf(object cty.Value) string { return text(attribute(object, "id")) }

// MistookID reports whether an import took an object's id for something else, and
// so wants another format: the id stands where the original has another value, or
// the result has another id.
func MistookID(original, imported cty.Value) bool {
	id := IDOf(original)
	if opaque(imported) {
		return false
	}
	for name, value := range imported.Elements() {
		if text(value) == id && text(attribute(original, name.AsString())) != id {
			return true
		}
	}
	return IDOf(imported) != "" && IDOf(imported) != id
}

// DropForeign removes from a stored state the attributes that a type lacks, as
// Terraform does when the schema has changed but its version has not.
func DropForeign(state []byte, t cty.Type) ([]byte, error) {
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(state))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		return nil, err
	}
	dropForeign(decoded, t)
	return json.Marshal(decoded)
}

func dropForeign(decoded any, t cty.Type) {
	switch decoded := decoded.(type) {
	case []any:
		for _, element := range decoded {
			if t.IsCollectionType() {
				dropForeign(element, t.ElementType())
			}
		}
	case map[string]any:
		for name, element := range decoded {
			switch {
			case t.IsMapType():
				dropForeign(element, t.ElementType())
			case !t.IsObjectType():
			case t.HasAttribute(name):
				dropForeign(element, t.AttributeType(name))
			default:
				delete(decoded, name)
			}
		}
	}
}
