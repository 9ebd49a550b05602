package mend

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// PlanUnknown plans a computed attribute as unknown when the resource changes anyway.
// An argument that is set is unknown only while its configuration is.
type PlanUnknown struct {
	// WhenChanged, unless it is empty, limits this to a create, and to the
	// updates in which the value at one of these paths changes or is unknown.
	WhenChanged []string
}

const planUnknownArgument, whenChangedArgument = "plan_unknown", "when_changed"

func (PlanUnknown) arguments() []string { return []string{planUnknownArgument, whenChangedArgument} }

func (k PlanUnknown) decode(arguments map[string]cty.Value) (Kind, *ArgumentError) {
	mistake := decodeTrue(planUnknownArgument, arguments[planUnknownArgument])
	if list, given := arguments[whenChangedArgument]; given && mistake == nil {
		k.WhenChanged, mistake = decodePaths(whenChangedArgument, list)
	}
	return k, mistake
}

func (k PlanUnknown) encode() map[string]cty.Value {
	arguments := map[string]cty.Value{planUnknownArgument: cty.True}
	if len(k.WhenChanged) > 0 {
		arguments[whenChangedArgument] = encodeTexts(k.WhenChanged)
	}
	return arguments
}

func (k PlanUnknown) check(a attribute) error {
	_, err := checkTriggers(a, whenChangedArgument, k.WhenChanged)
	return err
}

func (PlanUnknown) risk() string {
	return "the unknown reaches dependents, which are then updated\n" +
		"or even replaced, and a count or for_each on it fails."
}

func (PlanUnknown) plan(p *planning, mends []*Mend) {
	// What one of these mends makes unknown is no change that another waits for.
	planned, action := p.Shown.Planned, p.Shown.Action()
	for _, m := range mends {
		whenChanged := m.Kind.(PlanUnknown).WhenChanged
		// The values of a replacement come from a second plan, which is a create.
		always := action == contract.Create || action == contract.Update && len(whenChanged) == 0
		p.edit([]*Mend{m}, func(o *Outcome, root place) cty.Value {
			o.credit(m)
			root.value = root.editTargets(func(at place) cty.Value {
				if at.unset && always {
					return at.unknown()
				}
				return unknownAsConfigured(at)
			})
			if action == contract.Update {
				root.planned = planned
				for _, argument := range whenChanged {
					root.value = trigger{m.Path, argument, p.Legacy}.edit(root, place.unknown)
				}
			}
			return root.value
		})
	}
}

// unknownAsConfigured makes a value unknown wherever its configuration is.
func unknownAsConfigured(p place) cty.Value {
	switch {
	case p.config.IsWhollyKnown():
		return p.value
	case !p.config.IsKnown():
		return p.unknown()
	case p.isAttribute() || !sameOutline(p.value, p.config):
		return p.config
	default:
		return p.edit(unknownAsConfigured)
	}
}

func (PlanUnknown) guess(s search, p place, n name) []Mend {
	// An unknown id would replace whatever depends on the object.
	if !p.shape.IsField() || p.shape.Field == s.plan.Schema.Field(idAttribute) && !values.Opaque(p.prior) {
		return nil
	}
	isComputed := false
	switch s.rule {
	case contract.FinalPlan:
		isComputed = p.unset
	case contract.ApplyResult:
		// A new object or block has no prior value, so its stale value is null. Any other value
		// that is planned for an argument is its default, which the server has refused.
		isStale := !isAbsent(p.want) && (p.want.RawEquals(p.prior) || p.want.IsNull() && p.prior.IsNull())
		isComputed = p.unset && (p.readOnly || isStale)
	}
	switch {
	case isComputed:
		return []Mend{{Path: n.path, Kind: PlanUnknown{WhenChanged: likelyTriggers(s, p, n)}}}
	case s.rule != contract.Converge && !p.config.IsWhollyKnown():
		return []Mend{{Path: n.path, Kind: PlanUnknown{}}}
	default:
		return nil
	}
}

// likelyTriggers returns the paths whose change may have changed the attribute at a place.
//
// One plan cannot show that an attribute changes with every update. To assume so would replace dependents
// for nothing, while a path that is missing only gives the same error again, with a further suggestion.
func likelyTriggers(s search, at place, n name) []string {
	others := slices.DeleteFunc(slices.Clone(s.changes()), func(c change) bool { return c.path == n.path })
	// An arn, for one, quotes the arguments that it is made of.
	isQuoted := func(c change) bool {
		return c.after != "" && strings.Contains(values.Text(at.value), c.after) &&
			strings.Contains(values.Text(at.want), c.before) && !strings.Contains(values.Text(at.want), c.after)
	}
	isUnknown := func(c change) bool { return c.unknown }
	isConfigured := func(c change) bool { return c.configured }
	tests := []func(change) bool{isQuoted, isConfigured, func(change) bool { return true }}
	switch {
	case s.plan.Prior.IsNull():
		// Every argument of a create is new, so only an unknown one stands out.
		tests = []func(change) bool{isUnknown}
	case s.rule == contract.FinalPlan:
		// Nothing else has changed between the two plans.
		tests = slices.Insert(tests, 0, isUnknown)
	}
	var paths []string
	for i := 0; i < len(tests) && len(paths) == 0; i++ {
		for _, c := range others {
			if tests[i](c) {
				paths = append(paths, c.path)
			}
		}
	}
	return paths
}
