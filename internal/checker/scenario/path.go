package scenario

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/schema"
)

// Quote spells a string as HCL.
func Quote(s string) string { return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes()) }

// QuoteKey spells the key of an HCL object.
func QuoteKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && key != "for" {
		return key
	}
	return Quote(key)
}

// A Path leads to a place in a Value.
type Path []Selector

// A Selector is a key of a mapping or, if Indexed, a position in a sequence.
type Selector struct {
	Key     string
	Index   int
	Indexed bool
}

// Key returns a longer path.
func (p Path) Key(key string) Path { return append(slices.Clip(p), Selector{Key: key}) }

// Index returns a longer path.
func (p Path) Index(i int) Path { return append(slices.Clip(p), Selector{Index: i, Indexed: true}) }

// Parent returns the path without its last selector.
func (p Path) Parent() Path { return p[:len(p)-1] }

// Last returns the path's last selector.
func (p Path) Last() Selector { return p[len(p)-1] }

// Within reports whether p is outer or leads through it.
func (p Path) Within(outer Path) bool {
	return len(p) >= len(outer) && slices.Equal(p[:len(outer)], outer)
}

// String spells the path as HCL does, such as rule[0].days.
func (p Path) String() string {
	var text strings.Builder
	for _, selector := range p {
		switch {
		case selector.Indexed:
			text.WriteString("[" + strconv.Itoa(selector.Index) + "]")
		case hclsyntax.ValidIdentifier(selector.Key):
			text.WriteString("." + selector.Key)
		default:
			text.WriteString("[" + Quote(selector.Key) + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Shape returns the shape at the path's end.
func (p Path) Shape(root *schema.Object) schema.Shape {
	shape := root.Shape()
	for _, selector := range p {
		if selector.Indexed {
			shape = shape.Index(selector.Index)
		} else {
			shape = shape.Key(selector.Key)
		}
	}
	return shape
}

// SchemaPath spells the path without positions and map keys, such as rule.days.
func (p Path) SchemaPath(root *schema.Object) string {
	var names []string
	shape := root.Shape()
	for _, selector := range p {
		if selector.Indexed {
			shape = shape.Index(selector.Index)
			continue
		}
		if !shape.IsMap() {
			names = append(names, selector.Key)
		}
		shape = shape.Key(selector.Key)
	}
	return strings.Join(names, ".")
}

// At returns the value at a path, and whether there is one.
func (v Value) At(path Path) (Value, bool) {
	for _, selector := range path {
		var ok bool
		if !selector.Indexed {
			v, ok = v.Fields[selector.Key]
		} else if selector.Index >= 0 && selector.Index < len(v.Items) {
			v, ok = v.Items[selector.Index], true
		}
		if !ok {
			return Value{}, false
		}
	}
	return v, true
}

// With returns v with another value at a path. It adds a last key that is
// missing, and returns v as it is if the path leads nowhere.
func (v Value) With(path Path, value Value) Value {
	if len(path) == 0 {
		return value
	}
	first := path[0]
	inner, ok := v.At(path[:1])
	switch {
	case first.Indexed && ok:
		v.Items = slices.Clone(v.Items)
		v.Items[first.Index] = inner.With(path[1:], value)
	case !first.Indexed && v.Kind == Mapping && (ok || len(path) == 1):
		fields := make(map[string]Value, len(v.Fields)+1)
		maps.Copy(fields, v.Fields)
		fields[first.Key] = inner.With(path[1:], value)
		v.Fields = fields
	}
	return v
}

// Without returns v without the key or the element at a path.
func (v Value) Without(path Path) Value {
	if _, ok := v.At(path); !ok {
		return v
	}
	parent, _ := v.At(path.Parent())
	if last := path.Last(); last.Indexed {
		parent.Items = slices.Delete(slices.Clone(parent.Items), last.Index, last.Index+1)
	} else {
		parent.Fields = maps.Clone(parent.Fields)
		delete(parent.Fields, last.Key)
	}
	return v.With(path.Parent(), parent)
}

// PathFromCty converts a path. It ends at a set, whose elements have no address.
func PathFromCty(path cty.Path) Path {
	var converted Path
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			converted = converted.Key(step.Name)
		case cty.IndexStep:
			switch step.Key.Type() {
			case cty.String:
				converted = converted.Key(step.Key.AsString())
			case cty.Number:
				i, _ := step.Key.AsBigFloat().Int64()
				converted = converted.Index(int(i))
			default:
				return converted
			}
		}
	}
	return converted
}

// Masked returns the configuration with everything marked secret that the schema
// calls sensitive or write-only.
func (v Value) Masked(root *schema.Object) Value {
	return v.Transform(func(path Path, part Value) Value {
		part.Secret = part.Secret || part.IsPrimitive() && path.Shape(root).Secret
		return part
	})
}
