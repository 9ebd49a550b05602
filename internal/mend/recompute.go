package mend

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
)

// Recompute returns the call with the prior state and the plan that Apply is to be
// given. Where an attribute is to be chosen anew, the plan has it unknown, and the
// prior state null: the legacy SDK would take the prior value for an unknown one.
func (s *Set) Recompute(call contract.PlanCall) (contract.PlanCall, Outcome) {
	plan := mendedPlan{PlanCall: call}
	prior := call.Prior
	if len(s.recompute) == 0 || call.Action() != contract.Update {
		return call, plan.outcome
	}
	for _, m := range s.recompute {
		for _, argument := range m.RecomputeWhen {
			r := recomputation{m, call.Legacy}
			asides := len(plan.outcome.Aside)
			plan.try([]*Mend{m}, func(o *Outcome, _ contract.PlanCall, p place) cty.Value {
				o.credit(m)
				p.want = call.Prior
				return r.edit(p, m.Path, argument, unknownAt)
			})
			if len(plan.outcome.Aside) > asides {
				continue
			}
			p := root(call.Schema, prior, cursorFor(m))
			p.want, p.config = call.Planned, call.Config
			blanked := r.edit(p, m.Path, argument, func(p place) cty.Value { return cty.NullVal(p.value.Type()) })
			if !blanked.RawEquals(prior) {
				prior = blanked
				plan.outcome.credit(m)
			}
		}
	}
	call.Prior, call.Planned = prior, plan.Planned
	return call, plan.outcome
}

type recomputation struct {
	mend   *Mend
	legacy bool
}

// edit changes the attribute at path, if the argument differs between the place's value
// and the wanted one. Where the two paths start with the same block, each block goes by
// its own argument.
func (r recomputation) edit(p place, path, argument string, change func(place) cty.Value) cty.Value {
	name, restOfPath, _ := strings.Cut(path, ".")
	restOfArgument, shared := strings.CutPrefix(argument, name+".")
	switch {
	case !sameKind(p.value, p.want):
		return p.value
	case p.shape.IsSequence() || isMapOfObjects(p.shape) || !hasKeys(p.value):
		return p.edit(func(element place) cty.Value { return r.edit(element, path, argument, change) })
	case shared && restOfPath != "":
		return p.edit(func(child place) cty.Value { return r.edit(child, restOfPath, restOfArgument, change) })
	case slices.Equal(r.valuesAt(p, p.value, argument), r.valuesAt(p, p.want, argument)):
		return p.value
	}
	return p.editTargets(func(p place) cty.Value {
		if !p.unset {
			return p.value
		}
		return change(p)
	})
}

// valuesAt spells out what a value holds at a path.
func (r recomputation) valuesAt(at place, value cty.Value, path string) []string {
	var collect func(place) []string
	collect = func(p place) (found []string) {
		switch {
		case p.isIdle() || p.value.IsNull() || r.legacy && isBlank(p.value):
			return nil
		case !p.value.IsKnown():
			return []string{"unknown"}
		case p.value.Type().IsPrimitiveType() && len(p.active) > 0:
			return []string{standardSpelling(p.value, nil)}
		}
		for _, child := range p.children() {
			for _, text := range collect(child) {
				if !p.value.Type().IsSetType() {
					text = standardSpelling(child.key, nil) + "." + text
				}
				found = append(found, text)
			}
		}
		slices.Sort(found)
		return found
	}
	return collect(place{cursor: cursor{ahead: []target{{r.mend, path}}}, shape: at.shape, value: value, want: absent, prior: absent, config: noConfig})
}
