package diagnose

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"sigs.k8s.io/yaml"

	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/mend/spelling"
	"terraform.local/asplanned/internal/values"
)

// document parses a text that holds an object or a list, in JSON or in YAML of several lines.
func document(v cty.Value) (cty.Value, bool) {
	const longest = 1 << 20
	text := strings.TrimSpace(values.Text(v))
	source := []byte(text)
	switch {
	case len(text) > longest || hclfile.JSONTooDeep(source):
		return cty.NilVal, false
	case strings.HasPrefix(text, "{") || strings.HasPrefix(text, "["):
	case strings.Contains(text, ":") && strings.Contains(values.Text(v), "\n"):
		// spelling refuses what is too deep, or grows too much through its aliases.
		if _, ok := spelling.YAML(text); !ok || strings.Contains(text, "\n---") {
			return cty.NilVal, false
		}
		source, _ = yaml.YAMLToJSON(source) // what it cannot convert is not valid below
	default:
		return cty.NilVal, false
	}
	var raw any
	decoder := json.NewDecoder(strings.NewReader(string(source)))
	if decoder.UseNumber(); !json.Valid(source) || decoder.Decode(&raw) != nil {
		return cty.NilVal, false
	}
	parsed := planjson.Value(raw)
	return parsed, values.IsContainer(parsed)
}

// InDocument lists the differences between two texts in JSON or YAML, with paths that start inside the text.
func (c Change) InDocument() []Change {
	if before, ok := document(c.Before); ok {
		if after, ok := document(c.After); ok && values.SameKind(before, after) {
			return diff(before, after)
		}
	}
	return nil
}

// compareDocuments is compare for two texts, given their inner differences. It looks past the
// order of lists, and past a list of one element for that element, as servers do for policies.
func compareDocuments(whole Change, changes []Change) Cause {
	cause := compareParts(changes)
	wanted, _ := document(whole.Before)
	held, _ := document(whole.After)
	wantedLeaves, heldLeaves := values.LeavesOf(wanted), values.LeavesOf(held)
	isRefused := slices.ContainsFunc(changes, func(c Change) bool {
		return values.IsEmpty(c.Before) && !values.IsBlank(c.Before)
	})
	isLost := func(leaf string) bool {
		_, isHeld := slices.BinarySearch(heldLeaves, leaf)
		return !isHeld
	}
	switch {
	case cause != OtherValue || isRefused || slices.ContainsFunc(wantedLeaves, isLost):
		return cause
	case len(wantedLeaves) == len(heldLeaves):
		return Respelt
	default:
		return ServerAdds
	}
}

func compareParts(changes []Change) Cause {
	var causes []Cause
	for _, c := range changes {
		switch wanted, held := unwrapped(c.Before), unwrapped(c.After); {
		case wanted.IsNull() && !held.IsNull():
			causes = append(causes, ServerAdds)
		case values.IsBlank(wanted) && values.IsBlank(held):
		case values.IsBlank(held):
			causes = append(causes, NotReturned)
		case wanted.RawEquals(held) || len(mend.EquivalencesBetween(wanted, held)) > 0:
		default:
			causes = append(causes, OtherValue)
		}
	}
	for _, cause := range []Cause{OtherValue, NotReturned, ServerAdds} {
		if slices.Contains(causes, cause) {
			return cause
		}
	}
	return Respelt
}

// unwrapped takes a list of one element for that element, as policies do.
func unwrapped(v cty.Value) cty.Value {
	if values.IsContainer(v) && !values.HasKeys(v) && v.LengthInt() == 1 {
		return v.AsValueSlice()[0]
	}
	return v
}
