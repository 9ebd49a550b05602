package tracer

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
)

// An OriginKind says what stands where a value starts.
type OriginKind int

// The kinds of origin.
const (
	// Literal is a string, a number, a boolean or null, or an empty list or object.
	Literal OriginKind = iota
	// Function is a call whose result may differ although its arguments do not. See IsAlwaysNew and ReadsFiles.
	Function
	// Reference is an attribute of a resource or a data source.
	Reference
	// Input is a variable of the root module. Its default, or its value in a .tfvars file, is an origin as well.
	Input
	// Untraced is where the trail ends: the text is not at hand, or a limit was reached.
	Untraced
)

// An Origin is a place where a value, or a part of it, starts.
type Origin struct {
	Kind OriginKind
	// Range is that of the expression, in Module.
	Range  hcl.Range
	Module *Module
	// Via lists the locals, variables and outputs on the way, from the argument on.
	Via []Hop
	// Exact is set if the value arrives unchanged, and is not just a part or an ingredient of the one asked about.
	Exact bool
	// Coarse is set if a time is only compared on the way, or loses its minutes and seconds.
	Coarse bool

	// Value is that of a Literal.
	Value cty.Value
	// Name is that of a Function, an Input, or what is Untraced.
	Name string
	// Block, Instance and Keys describe a Reference. Instance, the key of count or for_each, and any of
	// the Keys that lead to the attribute, are unknown where the text does not fix them.
	Block    *Block
	Instance cty.Value
	Keys     []cty.Value
}

// A Hop is a named value that another passes through, such as local.name.
type Hop struct {
	Name  string
	Range hcl.Range
}

// IsAlwaysNew reports whether the origin is a function that gives another result in every plan.
func (o Origin) IsAlwaysNew() bool { return o.Kind == Function && slices.Contains(alwaysNew, o.Name) }

// ReadsFiles reports whether the origin is a function that reads from the disk.
func (o Origin) ReadsFiles() bool { return o.Kind == Function && readsFiles(o.Name) }

var alwaysNew = []string{"timestamp", "plantimestamp", "uuid", "bcrypt"}

func readsFiles(function string) bool {
	return strings.HasPrefix(function, "file") || function == "templatefile"
}

// Overlaps reports whether a Reference may read some of what is at a path of its block.
func (o Origin) Overlaps(path cty.Path) bool {
	for i := range min(len(path), len(o.Keys)) {
		if !mayMatch(o.Keys[i], values.KeyOf(path[i])) {
			return false
		}
	}
	return true
}

// NamesAttribute reports whether the origin is a Reference to an attribute, and not to a whole object.
func (o Origin) NamesAttribute() bool {
	return len(o.Keys) > 0 && o.Keys[0].IsKnown() && !o.Keys[0].RawEquals(formKey)
}

// Path leads to what a Reference reads, as far as the text fixes that.
func (o Origin) Path() (path cty.Path) {
	for i, key := range o.Keys {
		switch {
		case values.Opaque(key) || key.RawEquals(formKey):
			return path
		case i == 0 || key.Type() == cty.String:
			path = path.GetAttr(keyText(key))
		default:
			path = path.Index(key)
		}
	}
	return path
}

// KeysText is the same for two References that read the same part.
func (o Origin) KeysText() string { return selector(o.Keys).String() }

// Pick returns the parts of an instance's value that a Reference may read.
func (o Origin) Pick(instance cty.Value) []cty.Value {
	parts := []cty.Value{instance}
	for _, key := range o.Keys {
		var inner []cty.Value
		for _, part := range parts {
			child, found := values.Child(part, key)
			switch {
			case !part.IsKnown():
				inner = append(inner, part)
			case key.IsKnown() && found:
				inner = append(inner, child)
			case values.IsContainer(part) && (!key.IsKnown() || part.Type().IsSetType() && !key.RawEquals(formKey)):
				inner = append(inner, part.AsValueSlice()...)
			}
		}
		parts = inner
	}
	return parts
}

// Origins lists where the value at a path of the block may start. A step whose key is unknown, or is
// an element of a set, stands for every element. An argument that is not set has no origins.
func (b *Block) Origins(path cty.Path) []Origin {
	at := selectorOf(path)
	key := at.String()
	found, ok := b.origins[key]
	if !ok {
		w := newWalk()
		w.body(b.Syntax.Body, b.scope(), request{at: at, exact: true}, true)
		if found = w.found; b.origins == nil {
			b.origins = map[string][]Origin{}
		}
		b.origins[key] = found
	}
	return found
}

// LiteralAt finds the one literal that gives the argument at a path its configured value.
func (b *Block) LiteralAt(path cty.Path, configured cty.Value) (Origin, bool) {
	var found []Origin
	for _, o := range b.Origins(path) {
		if o.Kind == Literal && o.Exact && sameLiteral(o.Value, configured) {
			found = append(found, o)
		}
	}
	if len(found) != 1 {
		return Origin{}, false
	}
	return found[0], true
}

func sameLiteral(written, configured cty.Value) bool {
	if written.Type().IsPrimitiveType() && configured.Type().IsPrimitiveType() && !values.Opaque(written) &&
		!values.Opaque(configured) {
		return keyText(written) == keyText(configured)
	}
	return values.IsBlank(written) && values.IsBlank(configured) && written.IsNull() == configured.IsNull()
}

// MayGive reports whether the block could have given a configuration, going by the literals in it.
func (b *Block) MayGive(config cty.Value) bool { return mayGive(b.Syntax.Body, config) }

func mayGive(body *hclsyntax.Body, config cty.Value) bool {
	for name, attribute := range body.Attributes {
		configured, found := values.Child(config, cty.StringVal(name))
		written, isConstant := constant(attribute.Expr)
		if found && isConstant && written.Type() == cty.String && !values.Opaque(configured) &&
			configured.Type() == cty.String && !sameLiteral(written, configured) {
			return false
		}
	}
	return !slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool {
		inner := values.Attribute(config, block.Type)
		return values.IsContainer(inner) && !values.HasKeys(inner) && inner.LengthInt() == 1 &&
			!mayGive(block.Body, inner.AsValueSlice()[0])
	})
}

// A Setting is the innermost argument or nested block that the text has on the way to a path.
type Setting struct {
	// Attribute is nil if the way ends at Block, which may be the resource block itself.
	Attribute *hclsyntax.Attribute
	Block     *hclsyntax.Block
	// Steps counts the steps of the path that lead there.
	Steps int
	// Ambiguous is set if the way ends at the first of several blocks, or at a dynamic one.
	Ambiguous bool
}

// Range is that of the attribute, or of the block's header.
func (s Setting) Range() hcl.Range {
	if s.Attribute != nil {
		return s.Attribute.SrcRange
	}
	return s.Block.DefRange()
}

// IsUnset reports whether the text certainly does not set what is at the path.
func (s Setting) IsUnset(path cty.Path) bool {
	return s.Attribute == nil && !s.Ambiguous && s.Steps < len(path)
}

// Setting follows a path as far as the block's own text goes.
func (b *Block) Setting(path cty.Path) Setting {
	s, at := Setting{Block: b.Syntax}, selectorOf(path)
	for s.Steps < len(at) {
		name := values.Text(at[s.Steps])
		if s.Attribute = s.Block.Body.Attributes[name]; s.Attribute != nil {
			s.Steps++
			return s
		}
		blocks := nestedBlocks(s.Block.Body, name)
		if len(blocks) == 0 {
			return s
		}
		s.Steps++
		index := anyKey
		if s.Steps < len(at) && at[s.Steps].Type() != cty.String {
			index = at[s.Steps]
			s.Steps++
		}
		blocks = chooseBlocks(blocks, index)
		if s.Block = blocks[0]; len(blocks) > 1 || s.Block.Type == "dynamic" {
			s.Ambiguous = true
			return s
		}
	}
	return s
}

func (b *Block) scope() *scope { return &scope{module: b.Module, repeated: b.Syntax} }
