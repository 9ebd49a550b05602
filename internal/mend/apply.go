package mend

import (
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

// Restore returns the provider's own plan, for Apply. The CLI was shown mended, and
// has sent received. Those two differ only where ignore_changes has undone a change
// of the legacy SDK, and there the CLI's value stays.
func Restore(object *schema.Object, own, mended, received cty.Value) cty.Value {
	var merge func(place) cty.Value
	merge = func(p place) cty.Value {
		switch {
		case keeps(p.value, p.want) && keeps(p.want, p.value):
			return p.prior
		case !sameOutline(p.value, p.want) || !sameOutline(p.value, p.prior) || p.value.Type().IsSetType():
			return p.value
		default:
			return p.edit(merge)
		}
	}
	p := root(object, received, cursor{active: []*Mend{{}}})
	p.want, p.prior = mended, own
	return merge(p)
}

// Applied returns the result of an apply in the planned spelling.
func (s *Set) Applied(call contract.ApplyCall) (cty.Value, Outcome) {
	return s.respell(root(call.Schema, call.Result, cursor{}), call.Planned)
}

// Read returns the result of a read in the prior spelling.
func (s *Set) Read(call contract.ReadCall) (cty.Value, Outcome) {
	return s.respell(root(call.Schema, call.Result, cursor{}), call.Prior)
}

func (s *Set) respell(p place, want cty.Value) (cty.Value, Outcome) {
	var o Outcome
	p.cursor, p.want = cursorFor(s.equivalent...), want
	return conforming(p, o.respell(p), &o)
}

// conforming returns an edited value, or the original if the edit does not fit the schema.
func conforming(original place, edited cty.Value, o *Outcome) (cty.Value, Outcome) {
	if len(o.Acted) == 0 || edited.RawEquals(original.value) || !conforms(original.shape.Object, edited) {
		return original.value, Outcome{}
	}
	return edited, *o
}

// Fill returns the result of an apply with the unknowns that the mends name filled in.
// If there are any, it calls read once, with the result as it would be stored. read
// returns what the provider finds, or null.
func (s *Set) Fill(call contract.ApplyCall, read func(state cty.Value) cty.Value) (cty.Value, Outcome) {
	var o Outcome
	if call.Failed || len(s.fillUnknown) == 0 || call.Result.IsWhollyKnown() {
		return call.Result, o
	}
	p := root(call.Schema, call.Result, cursorFor(s.fillUnknown...))
	if o.fill(p).RawEquals(call.Result) {
		return call.Result, Outcome{}
	}
	p.want = read(cty.UnknownAsNull(call.Result))
	filled := o.fill(p)
	if !entry(call.Result, idAttribute).IsKnown() && !isSet(entry(filled, idAttribute)) {
		return call.Result, o.StoodAside(WouldLoseID)
	}
	return conforming(p, filled, &o)
}

func (o *Outcome) fill(p place) cty.Value {
	if p.value.IsKnown() {
		return p.edit(o.fill)
	}
	if len(p.active) == 0 {
		return p.value
	}
	o.credit(p.active...)
	if isSet(p.want) {
		return cty.UnknownAsNull(p.want)
	}
	return cty.NullVal(p.value.Type())
}
