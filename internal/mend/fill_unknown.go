package mend

import (
	"errors"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// FillUnknown fills an unknown that is left after an apply with what a read then finds.
type FillUnknown struct{}

const fillUnknownArgument = "fill_unknown"

func (FillUnknown) arguments() []string { return []string{fillUnknownArgument} }

func (k FillUnknown) decode(arguments map[string]cty.Value) (Kind, *ArgumentError) {
	return k, decodeTrue(fillUnknownArgument, arguments[fillUnknownArgument])
}

func (FillUnknown) encode() map[string]cty.Value {
	return map[string]cty.Value{fillUnknownArgument: cty.True}
}

func (FillUnknown) check(a attribute) error {
	if !a.hasComputed() {
		return errors.New("fill_unknown needs a computed attribute: any other is known before apply")
	}
	return nil
}

func (FillUnknown) risk() string {
	return "if a read gives no value, this is filled with null,\nand the null reaches dependents too."
}

// apply reads the object once, if there is anything to fill.
func (FillUnknown) apply(call Applying, mends []*Mend) (cty.Value, Outcome) {
	if call.Failed || call.Result.IsWhollyKnown() {
		return call.Result, Outcome{}
	}
	var o Outcome
	var fill func(place) cty.Value
	fill = func(p place) cty.Value {
		switch {
		case p.value.IsKnown():
			return p.edit(fill)
		case len(p.active) == 0:
			return p.value
		}
		o.credit(p.active...)
		if values.Opaque(p.want) {
			return cty.NullVal(p.value.Type())
		}
		return cty.UnknownAsNull(p.want)
	}
	root := newPlace(call.Schema.Shape(), call.Result, cursorFor(mends...))
	if fill(root).RawEquals(call.Result) {
		return call.Result, Outcome{}
	}
	if root.want = call.Read(cty.UnknownAsNull(call.Result)); root.want.IsNull() {
		return call.Result, o.stoodAside(CouldNotRead)
	}
	filled := fill(root)
	if !entry(call.Result, idAttribute).IsKnown() && values.Opaque(entry(filled, idAttribute)) {
		return call.Result, o.stoodAside(WouldLoseID)
	}
	return filled, o
}

func (k FillUnknown) guess(s search, p place, n name) []Mend {
	if s.rule != contract.ApplyResult || p.value.IsKnown() {
		return nil
	}
	return []Mend{{Path: n.path, Kind: k}}
}
