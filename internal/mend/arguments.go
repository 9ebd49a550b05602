package mend

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/values"
)

// whereArgument is the one argument that belongs to the block, and to no kind.
const whereArgument = "where"

// Arguments lists the arguments that a block may have.
func Arguments() []string {
	names := []string{whereArgument}
	for _, kind := range kinds {
		names = append(names, kind.arguments()...)
	}
	return names
}

// An ArgumentError is a mistake in the value of one argument.
type ArgumentError struct {
	Argument string
	// Detail is one or more sentences.
	Detail string
}

func (e *ArgumentError) Error() string { return e.Detail }

func invalid(argument, format string, args ...any) *ArgumentError {
	return &ArgumentError{argument, fmt.Sprintf(format, args...)}
}

// Decode returns a mend for each argument of a block that names a kind. They have the type, the path and
// the origin of header. Those that are set to false are in off: they only overrule other files.
func Decode(header Mend, arguments map[string]cty.Value) (on, off []Mend, mistakes []*ArgumentError) {
	if where, given := arguments[whereArgument]; given {
		var mistake *ArgumentError
		if header.Where, mistake = decodeWhere(where); mistake != nil {
			mistakes = append(mistakes, mistake)
		}
	}
	for _, kind := range kinds {
		m, names := header, kind.arguments()
		switch value, given := arguments[names[0]]; {
		case !given:
			for _, name := range names[1:] {
				if _, given := arguments[name]; given {
					mistakes = append(mistakes, invalid(name, "%s needs %s in the same block.", name, names[0]))
				}
			}
		case value.RawEquals(cty.False):
			m.Kind = kind
			off = append(off, m)
		default:
			var mistake *ArgumentError
			if m.Kind, mistake = kind.decode(arguments); mistake != nil {
				mistakes = append(mistakes, mistake)
			} else {
				on = append(on, m)
			}
		}
	}
	return on, off, mistakes
}

func decodeTrue(argument string, value cty.Value) *ArgumentError {
	if !value.RawEquals(cty.True) {
		return invalid(argument, "%s takes true or false, without quotes.", argument)
	}
	return nil
}

// decodeTexts returns the strings of a list in order, each once. It reports false
// for any other value, and if the list or a string is empty.
func decodeTexts(list cty.Value) (texts []string, ok bool) {
	if !values.IsContainer(list) || values.HasKeys(list) {
		return nil, false
	}
	for _, element := range list.Elements() {
		texts = append(texts, values.Text(element))
	}
	slices.Sort(texts)
	return slices.Compact(texts), len(texts) > 0 && texts[0] != ""
}

func encodeTexts(texts []string) cty.Value {
	elements := make([]cty.Value, len(texts))
	for i, text := range texts {
		elements[i] = cty.StringVal(text)
	}
	return cty.TupleVal(elements)
}

func decodePaths(argument string, list cty.Value) ([]string, *ArgumentError) {
	paths, ok := decodeTexts(list)
	if !ok {
		return nil, invalid(argument,
			`%s takes a list of one or more arguments of the resource, as in ["schedule.recurrence"].`, argument)
	}
	for _, path := range paths {
		if mistake := PathMistake(path); mistake != "" {
			return nil, &ArgumentError{argument, mistake}
		}
	}
	return paths, nil
}

// position matches the [0], ["key"] or [*] with which Terraform's messages name an element.
var position = regexp.MustCompile(`\[[^\]]*\]`)

// PathMistake says why a text is not a path, or returns "".
func PathMistake(path string) string {
	switch plain := strings.Trim(position.ReplaceAllString(path, ""), "."); {
	case slices.Contains(strings.Split(plain, "."), ""):
		return fmt.Sprintf("%q is not a valid attribute path. Write names with dots between them, as in %q.",
			path, "node_pool.disk_size")
	case plain != path:
		return fmt.Sprintf("%q is not a valid attribute path: it has only names, with dots between them and no "+
			"positions. Did you mean %q?", path, plain)
	default:
		return ""
	}
}

// encodedMend is how a mend reaches a shim.
type encodedMend struct {
	Type, Path, Origin string
	Where              Where `json:",omitempty"`
	Arguments          ctyjson.SimpleJSONValue
}

// MarshalJSON writes the kind as its arguments.
func (m Mend) MarshalJSON() ([]byte, error) {
	arguments := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(m.Kind.encode())}
	return json.Marshal(encodedMend{m.Type, m.Path, m.Origin, m.Where, arguments})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (m *Mend) UnmarshalJSON(content []byte) error {
	var e encodedMend
	if err := json.Unmarshal(content, &e); err != nil {
		return err
	}
	if e.Arguments.Value != cty.NilVal && e.Arguments.Type().IsObjectType() {
		header := Mend{Type: e.Type, Path: e.Path, Origin: e.Origin, Where: e.Where}
		if decoded, _, _ := Decode(header, e.Arguments.AsValueMap()); len(decoded) == 1 {
			*m = decoded[0]
			return nil
		}
	}
	return fmt.Errorf("the mend of %s %s has no valid argument", e.Type, e.Path)
}
