package mend

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
)

// RecomputeWhen lists the paths of arguments. When one of them changes and the
// attribute is not configured, its old value is not sent back to the provider.
type RecomputeWhen []string

const recomputeWhenArgument = "recompute_when"

func (RecomputeWhen) arguments() []string { return []string{recomputeWhenArgument} }

func (RecomputeWhen) decode(arguments map[string]cty.Value) (Kind, *ArgumentError) {
	paths, mistake := decodePaths(recomputeWhenArgument, arguments[recomputeWhenArgument])
	return RecomputeWhen(paths), mistake
}

func (k RecomputeWhen) encode() map[string]cty.Value {
	return map[string]cty.Value{recomputeWhenArgument: encodeTexts(k)}
}

func (k RecomputeWhen) check(a attribute) error {
	switch {
	case !a.computed:
		return errors.New("recompute_when needs a computed attribute: the server cannot choose any other")
	case a.path == idAttribute:
		return errors.New("recompute_when cannot be used on the id, without which the provider could not find the " +
			"object")
	}
	listed, err := checkTriggers(a, recomputeWhenArgument, k)
	if i := slices.IndexFunc(listed, func(argument attribute) bool { return argument.readOnly }); i >= 0 {
		return fmt.Errorf("in recompute_when, %q is not an argument", listed[i].path)
	}
	return err
}

func (RecomputeWhen) risk() string {
	return "the server chooses the value anew, even if it was set\noutside Terraform."
}

// plan makes the attribute unknown in both plans. It also makes it null in the provider's
// prior state, since the legacy SDK would take the prior value for an unknown one.
func (RecomputeWhen) plan(p *planning, mends []*Mend) {
	if p.Own.Action() != contract.Update {
		return
	}
	shown := p.Shown
	for _, m := range mends {
		for _, argument := range m.Kind.(RecomputeWhen) {
			edited := func(value cty.Value, change func(place) cty.Value) cty.Value {
				root := rootOf(shown, value, cursorFor(m))
				root.planned = shown.Planned
				return trigger{m.Path, argument, p.Legacy}.edit(root, change)
			}
			isSafe := p.edit([]*Mend{m}, func(o *Outcome, root place) cty.Value {
				o.credit(m)
				return edited(root.value, place.unknown)
			})
			if !isSafe {
				continue
			}
			p.Own.Planned = edited(p.Own.Planned, place.unknown)
			blanked := edited(p.Own.Prior, func(at place) cty.Value { return cty.NullVal(at.value.Type()) })
			if !blanked.RawEquals(p.Own.Prior) {
				p.Own.Prior = blanked
				p.credit(m)
			}
		}
	}
}
