package mend

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// Suggest returns mends with which an object would have kept the rule, for every attribute at fault
// at once, or nil if it has tested none that do. They hold no value: no `skip`, no `where`,
// no key of a map, and a key of a dynamic value only where o.MayShowKeys allows it.
func Suggest(o *timeline.Object, rule contract.Rule) []Mend {
	var faults []fault
	switch {
	case rule == contract.PlanValid && o.LastPlan() != nil:
		faults = planFaults(*o.LastPlan())
	case rule == contract.FinalPlan && o.Promise() != nil && o.FinalPlan != nil:
		faults = finalPlanFaults(*o.Promise(), *o.FinalPlan)
	case rule == contract.ApplyResult && o.Apply != nil:
		faults = applyFaults(o.Apply.ApplyCall, o.LastPlan())
	case rule == contract.Converge && o.Plan != nil:
		faults = convergeFaults(o)
	}
	for _, f := range faults {
		if hasHugeSet(f.root.value) || hasHugeSet(f.root.want) {
			return nil
		}
		s := search{rule: rule, object: o, plan: f.plan, inferred: o.Inferred, followsApply: o.Previous != nil, isFine: f.isFine}
		s.changes = sync.OnceValue(func() []change { return changesIn(f.plan) })
		for _, s.kinds = range attempts() {
			if guessed, ok := s.run(f.root, name{}); ok {
				if mends := f.fewestThatCure(o, guessed); len(mends) > 0 {
					return mends
				}
			}
		}
	}
	return nil
}

// HoldsKey reports whether the mend's path has a name that is the user's, and not the schema's.
func (m Mend) HoldsKey(object *schema.Object) bool {
	shape := object.Shape()
	for step := range strings.SplitSeq(m.Path, ".") {
		for shape.IsSequence() || isMapOfObjects(shape) {
			shape = shape.Index(0)
		}
		if !slices.Contains(shape.Names(), step) {
			return true
		}
		shape = shape.Key(step)
	}
	return false
}

// hasHugeSet bounds the work: judging a set takes time that grows with the square of its size.
func hasHugeSet(v cty.Value) bool {
	const most = 1000
	if !values.IsContainer(v) {
		return false
	}
	return v.Type().IsSetType() && v.LengthInt() > most || slices.ContainsFunc(v.AsValueSlice(), hasHugeSet)
}

// attempts lists the kinds that guess together: first ever more of them, and then each alone.
func attempts() [][]guesser {
	var all []guesser
	var growing, alone [][]guesser
	for _, kind := range kinds {
		if g, ok := kind.(guesser); ok {
			all = append(all, g)
			growing, alone = append(growing, slices.Clone(all)), append(alone, []guesser{g})
		}
	}
	return append(growing, alone[1:]...)
}

// A fault is one way to look at what went wrong, with the test that a cure must pass.
type fault struct {
	// root holds the value at fault, against the wanted one.
	root   place
	isFine func(place) bool
	// plan is the plan that the mends would have to change.
	plan contract.PlanCall
	// isCured plays the calls again through a set of mends.
	isCured func(*Set) bool
}

func (f fault) fewestThatCure(o *timeline.Object, guessed []Mend) []Mend {
	var mends []Mend
	seen := map[string]bool{}
	for _, m := range guessed {
		if m.Type = o.Type; !seen[m.Key()] {
			seen[m.Key()] = true
			mends = append(mends, m)
		}
	}
	slices.SortStableFunc(mends, func(a, b Mend) int {
		rank := func(m Mend) int { return slices.Index(Equivalences(), m.Equivalence()) }
		return cmp.Or(cmp.Compare(a.Path, b.Path), rank(a)-rank(b))
	})
	// An inferred schema may not say what is computed.
	isInvalid := func(m Mend) bool { return !o.Inferred && m.check(f.plan.Schema) != nil }
	if len(mends) == 0 || slices.ContainsFunc(mends, isInvalid) || !f.isCured(NewSet(mends)) {
		return nil
	}
	// Values under one path may have led to both `number` and `quantity`, which covers it.
	for i := 0; i < len(mends); i++ {
		fewer := slices.Delete(slices.Clone(mends), i, i+1)
		sharesPath := func(m Mend) bool { return m.Path == mends[i].Path }
		if slices.ContainsFunc(fewer, sharesPath) && f.isCured(NewSet(fewer)) {
			mends = fewer
			i--
		}
	}
	return mends
}

func placeOfFault(plan contract.PlanCall, value, want cty.Value) place {
	p := rootOf(plan, value, cursor{})
	p.want = want
	return p
}

func keepsWanted(p place) bool { return !isAbsent(p.want) && keeps(p.want, p.value) }

func planFaults(call contract.PlanCall) []fault {
	return []fault{{
		plan: call, root: placeOfFault(call, call.Planned, call.Config),
		isFine: func(p place) bool {
			keepsPrior := p.shape.IsField() && !values.Opaque(p.prior) && !p.config.IsNull() &&
				p.value.RawEquals(p.prior)
			isWriteOnly := p.shape.IsField() && p.shape.Field.WriteOnly
			return p.unset || keepsPrior || isWriteOnly || keepsWanted(p) && keeps(p.value, p.want)
		},
		isCured: func(set *Set) bool {
			plan := set.Plan(replay(call, nil))
			return plan.Stop == nil && len(contract.JudgePlan(plan.Shown)) == 0
		},
	}}
}

func finalPlanFaults(first, second contract.PlanCall) []fault {
	return []fault{{
		plan: first, root: placeOfFault(first, second.Planned, first.Planned), isFine: keepsWanted,
		isCured: func(set *Set) bool {
			promise, final := set.Plan(replay(first, nil)), set.Plan(replay(second, nil))
			return promise.Stop == nil && final.Stop == nil &&
				len(contract.JudgeFinalPlan(promise.Shown, final.Shown)) == 0
		},
	}}
}

func applyFaults(call contract.ApplyCall, plan *contract.PlanCall) []fault {
	if call.Failed || values.Opaque(call.Planned) || values.Opaque(call.Result) ||
		!entry(call.Result, idAttribute).IsKnown() {
		return nil
	}
	if plan == nil {
		plan = &contract.PlanCall{
			Schema: call.Schema, Prior: call.Prior, Config: call.Config, Planned: call.Planned, Legacy: call.Legacy,
		}
	}
	isFine := func(p place) bool {
		// Terraform tolerates more from the legacy SDK, and only a computed value that was planned harms its
		// dependents.
		isArgument := !p.unset && (p.isAttribute() || !sameOutline(p.value, p.want))
		isTolerated := call.Legacy && (isArgument || values.IsBlank(p.want) && values.IsBlank(p.value))
		return p.value.IsWhollyKnown() && (isTolerated || keepsWanted(p))
	}
	rootIn := func(call contract.ApplyCall) place {
		request := contract.PlanCall{Schema: call.Schema, Prior: call.Prior, Config: call.Config}
		return placeOfFault(request, call.Result, call.Planned)
	}
	return []fault{{
		plan: *plan, root: rootIn(call), isFine: isFine,
		isCured: func(set *Set) bool {
			planned, mended := set.Plan(replay(*plan, nil)), call
			mended.Planned = planned.Shown.Planned
			mended.Result, _ = set.Apply(Applying{mended, call.Planned, readsNothingNew})
			isError := func(v contract.Violation) bool { return !v.Tolerated }
			return planned.Stop == nil && isFineThroughout(rootIn(mended), isFine) &&
				!slices.ContainsFunc(contract.JudgeApply(mended), isError)
		},
	}}
}

func convergeFaults(o *timeline.Object) []fault {
	next := *o.Plan
	if values.Opaque(next.Prior) || values.Opaque(next.Planned) {
		return nil
	}
	if o.Unmended != nil && o.FinalPlan == nil {
		// An unknown that a mend has planned is not the provider's.
		next.Planned = withKnowns(newPlace(next.Schema.Shape(), next.Planned, everywhere).against(o.Unmended.Planned))
	}
	// A plan's JSON does not say which SDK made it. If its blanks do matter, the next plan shows them alone.
	next.Legacy = next.Legacy || o.Inferred
	isCured := func(set *Set) bool { return converges(set, o, next) }
	ignoringBlanks := func(p place) bool { return isUnchanged(p, next.Legacy) }
	root := placeOfFault(next, next.Prior, next.Planned)
	var faults []fault
	for _, isFine := range []func(place) bool{
		ignoringBlanks,
		func(p place) bool { return p.want.IsWhollyKnown() && ignoringBlanks(p) },
		keepsWanted,
	} {
		faults = append(faults, fault{plan: next, root: root, isFine: isFine, isCured: isCured})
	}
	return faults
}

// converges reports whether a plan becomes empty with some mends, at once or after one more update.
// The server is taken to answer as it has.
func converges(set *Set, o *timeline.Object, next contract.PlanCall) bool {
	state := next.Prior
	if o.Read != nil {
		state = o.Read.Prior
	}
	for range 2 {
		refresh := contract.ReadCall{Schema: next.Schema, Prior: state, Result: next.Prior}
		refresh.Result, _ = set.Read(refresh)
		call := replay(next, &refresh)
		call.PlanCall = *call.Ask(refresh.Result, next.Config)
		plan := set.Plan(call)
		if action := plan.Shown.Action(); action != contract.Update {
			return action == contract.NoOp
		}
		if len(plan.Aside) > 0 {
			return false
		}
		applied := contract.ApplyCall{
			Schema: next.Schema, Prior: refresh.Result, Config: next.Config, Planned: plan.Shown.Planned,
			Result: next.Prior,
		}
		state, _ = set.Apply(Applying{applied, plan.Own.Planned, readsNothingNew})
	}
	return false
}
