package mend

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/schema"
)

// Suggest returns mends with which an object would have kept the rule, for every
// attribute at fault at once, or nil if it has tested none that do. They hold no value:
// no key of a map, and below a sensitive attribute only names from the schema.
func Suggest(o *timeline.Object, rule contract.Rule) []Mend {
	var strategies []strategy
	switch {
	case rule == contract.PlanValid && o.LastPlan() != nil:
		strategies = planStrategies(*o.LastPlan())
	case rule == contract.FinalPlan && o.Promise() != nil && o.FinalPlan != nil:
		strategies = finalPlanStrategies(*o.Promise(), *o.FinalPlan)
	case rule == contract.ApplyResult && o.Apply != nil:
		strategies = applyStrategies(o.Apply.ApplyCall, o.LastPlan())
	case rule == contract.Converge && o.Plan != nil:
		strategies = convergeStrategies(o)
	}
	for _, s := range strategies {
		if mends := s.run(o.Type); len(mends) > 0 {
			return mends
		}
	}
	return nil
}

// A strategy is one way to guess at some mends, with the test that they must pass.
type strategy struct {
	schema *schema.Object
	guess  func() ([]Mend, bool)
	passes func(*Set) bool
}

// run returns the fewest of the guessed mends that pass, or nil.
func (s strategy) run(resourceType string) []Mend {
	mends, ok := s.guess()
	for i := range mends {
		mends[i].Type = resourceType
	}
	slices.SortStableFunc(mends, func(a, b Mend) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), slices.Index(Equivalences(), a.Equivalent)-slices.Index(Equivalences(), b.Equivalent))
	})
	mends = slices.CompactFunc(mends, Mend.Equal)
	if !ok || slices.ContainsFunc(mends, func(m Mend) bool { return m.check(s.schema) != nil }) || !s.passes(NewSet(mends)) {
		return nil
	}
	// Values under one path may have led to both `number` and `quantity`, which covers it.
	for i := 0; i < len(mends); i++ {
		fewer := slices.Delete(slices.Clone(mends), i, i+1)
		if slices.ContainsFunc(fewer, func(m Mend) bool { return m.Path == mends[i].Path }) && s.passes(NewSet(fewer)) {
			mends = fewer
			i--
		}
	}
	return mends
}

func searchFrom(s search, object *schema.Object, value, want, prior, config cty.Value) ([]Mend, bool) {
	p := root(object, value, cursor{})
	p.want, p.prior, p.config = want, prior, config
	return s.run(p, name{})
}

func keepsWanted(p place) bool { return !isAbsent(p.want) && keeps(p.want, p.value) }

// isPriorID finds the id of an object that exists. Planning it as unknown would replace
// whatever depends on it, at every update.
func isPriorID(object *schema.Object, p place) bool {
	return p.shape.Field == object.Field(idAttribute) && isSet(p.prior)
}

func (s *Set) mendPlan(call contract.PlanCall) contract.PlanCall {
	call.Planned, _ = s.Plan(call)
	return call
}

func planStrategies(call contract.PlanCall) []strategy {
	s := search{
		isFine: func(p place) bool {
			keepsPrior := p.shape.IsField() && isSet(p.prior) && !p.config.IsNull() && p.value.RawEquals(p.prior)
			return p.unset || keepsPrior || p.shape.IsField() && p.shape.Field.WriteOnly || keepsWanted(p) && keeps(p.value, p.want)
		},
		mayBeUnknown: func(p place) bool { return !p.config.IsWhollyKnown() },
	}
	return []strategy{{
		schema: call.Schema,
		guess: func() ([]Mend, bool) {
			return searchFrom(s, call.Schema, call.Planned, call.Config, call.Prior, call.Config)
		},
		passes: func(set *Set) bool { return len(contract.JudgePlan(set.mendPlan(call))) == 0 },
	}}
}

func finalPlanStrategies(first, second contract.PlanCall) []strategy {
	var strategies []strategy
	for _, noEquivalences := range []bool{false, true} {
		s := search{
			isFine:         keepsWanted,
			mayBeUnknown:   func(p place) bool { return (p.unset || !p.config.IsWhollyKnown()) && !isPriorID(first.Schema, p) },
			noEquivalences: noEquivalences,
		}
		strategies = append(strategies, strategy{
			schema: first.Schema,
			guess: func() ([]Mend, bool) {
				return searchFrom(s, first.Schema, second.Planned, first.Planned, first.Prior, first.Config)
			},
			passes: func(set *Set) bool {
				return len(contract.JudgeFinalPlan(set.mendPlan(first), set.mendPlan(second))) == 0
			},
		})
	}
	return strategies
}

func applyStrategies(call contract.ApplyCall, plan *contract.PlanCall) []strategy {
	if call.Failed || !isSet(call.Planned) || !isSet(call.Result) || !entry(call.Result, idAttribute).IsKnown() {
		return nil
	}
	if plan == nil {
		plan = &contract.PlanCall{Schema: call.Schema, Prior: call.Prior, Config: call.Config, Planned: call.Planned, Legacy: call.Legacy}
	}
	s := search{isFine: keepsWanted}
	if call.Legacy {
		// Terraform tolerates the rest, and only a computed value that was planned harms its dependents.
		s.isFine = func(p place) bool {
			return keepsWanted(p) || isBlank(p.want) && isBlank(p.value) || !p.unset && (p.isAttribute() || !sameOutline(p.value, p.want))
		}
	}
	s.mayBeUnknown = func(p place) bool {
		// A new object or block has no prior value, so its stale value is null. Any other value
		// that is planned for an argument is its default, which the server has refused.
		isStale := !isAbsent(p.want) && (p.want.RawEquals(p.prior) || p.want.IsNull() && p.prior.IsNull())
		return p.unset && (p.readOnly || isStale) && !isPriorID(call.Schema, p)
	}
	searchIn := func(call contract.ApplyCall) ([]Mend, bool) {
		return searchFrom(s, call.Schema, cty.UnknownAsNull(call.Result), call.Planned, call.Prior, call.Config)
	}
	return []strategy{{
		schema: call.Schema,
		guess: func() ([]Mend, bool) {
			mends, ok := searchIn(call)
			for _, path := range unknowns(root(call.Schema, call.Result, cursor{}), name{}) {
				mends = append(mends, Mend{Path: path, FillUnknown: true})
			}
			return mends, ok
		},
		passes: func(set *Set) bool {
			mended := call
			mended.Planned, _ = set.Plan(*plan)
			mended.Result, _ = set.Fill(mended, func(cty.Value) cty.Value { return absent })
			mended.Result, _ = set.Applied(mended)
			left, ok := searchIn(mended)
			return ok && len(left) == 0 && !slices.ContainsFunc(contract.JudgeApply(mended), func(v contract.Violation) bool { return !v.Tolerated })
		},
	}}
}

func convergeStrategies(o *timeline.Object) []strategy {
	next := *o.Plan
	if !isSet(next.Prior) || !isSet(next.Planned) {
		return nil
	}
	// Once the legacy SDK plans any change, it also mixes up null and "" elsewhere.
	ignoringBlanks := func(p place) bool { return keepsWanted(p) || next.Legacy && isBlank(p.want) && isBlank(p.value) }
	respelling := func(isFine func(place) bool) strategy {
		searchIn := func(plan contract.PlanCall) ([]Mend, bool) {
			return searchFrom(search{isFine: isFine}, plan.Schema, plan.Prior, plan.Planned, plan.Prior, plan.Config)
		}
		return strategy{
			schema: next.Schema,
			guess:  func() ([]Mend, bool) { return searchIn(next) },
			// The provider is not asked again. The mends pass if the mended state equals every known
			// value of the next plan: the provider then sees no change, and so plans no unknowns.
			passes: func(set *Set) bool {
				read, mended := contract.ReadCall{Schema: next.Schema, Prior: next.Planned, Result: next.Prior}, next
				if o.Previous != nil && o.Previous.Apply != nil {
					read.Prior, _ = set.Applied(o.Previous.Apply.ApplyCall)
				}
				mended.Prior, _ = set.Read(read)
				left, ok := searchIn(set.mendPlan(mended))
				return ok && len(left) == 0
			},
		}
	}
	keeping := strategy{
		schema: next.Schema,
		guess: func() (mends []Mend, ok bool) {
			for _, path := range unknowns(root(next.Schema, next.Planned, cursor{}), name{}) {
				mends = append(mends, Mend{Path: path, KeepKnown: true})
			}
			// A provider that asks for a replacement means it, as for a certificate that is due.
			return mends, next.Action() == contract.Update
		},
		passes: func(set *Set) bool { return set.mendPlan(next).Action() == contract.NoOp },
	}
	return []strategy{respelling(ignoringBlanks), keeping, respelling(keepsWanted)}
}
