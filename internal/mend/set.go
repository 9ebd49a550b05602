package mend

import (
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Set is the mends of one resource type. It is safe for concurrent use.
type Set struct {
	mends []*Mend
	index whereIndex
}

// NewSet returns a set of mends, which should have passed Check.
func NewSet(mends []Mend) *Set {
	s := new(Set)
	for _, m := range mends {
		s.mends = append(s.mends, &m)
	}
	s.index = newWhereIndex(s.mends)
	return s
}

// eachKind calls act for each kind that implements a step and has mends for an object, with those mends.
func eachKind[Step any](mends []*Mend, act func(Step, []*Mend)) {
	for _, kind := range kinds {
		step, takesPart := kind.(Step)
		if !takesPart {
			continue
		}
		isOther := func(m *Mend) bool { return reflect.TypeOf(m.Kind) != reflect.TypeOf(kind) }
		if own := slices.DeleteFunc(slices.Clone(mends), isOther); len(own) > 0 {
			act(step, own)
		}
	}
}

// mendsFor returns the mends whose Where names an object.
func (s *Set) mendsFor(object *schema.Object, state, config cty.Value) (found []*Mend) {
	about := subject{object.Shape(), state, config}
	for _, i := range s.index.candidates(about) {
		if s.mends[i].Where.names(about) {
			found = append(found, s.mends[i])
		}
	}
	return found
}

// Read returns the result of a refresh as the CLI is to see it.
func (s *Set) Read(call contract.ReadCall) (cty.Value, Outcome) {
	var outcome Outcome
	eachKind(s.mendsFor(call.Schema, call.Prior, absent), func(kind reader, mends []*Mend) {
		edited, o := kind.read(call, mends)
		call.Result = outcome.take(call.Schema, call.Result, edited, o)
	})
	return call.Result, outcome
}

// Planning is a call of Plan that the provider has answered as the CLI made it.
type Planning struct {
	contract.PlanCall
	// Refresh is the refresh that came before, as the CLI saw it. It is nil for the
	// final plan of an apply, and under -refresh=false. The protocol does not tell those two apart.
	Refresh *contract.ReadCall
	// Ask has the provider plan from another prior state or configuration. It returns nil if there is no answer.
	Ask func(prior, config cty.Value) *contract.PlanCall
}

// A Plan is what the mends have made of a call of Plan.
type Plan struct {
	// Shown is the call as the CLI is to see it, and Own as Apply is to give it to the provider.
	// If Own has no change, the provider needs no Apply.
	Shown, Own contract.PlanCall
	// Answer is the result of Ask that the two come from, or nil for the provider's first answer.
	Answer *contract.PlanCall
	// Stop is set if the plan must end in an error.
	Stop *Stop
	Outcome
}

// A Stop is a plan that may neither be shown nor hidden without the user's word.
type Stop struct{ Summary, Detail string }

// Plan mends a plan. One without a change stays as it is.
func (s *Set) Plan(call Planning) Plan {
	p := planning{Planning: call, Plan: Plan{Shown: call.PlanCall, Own: call.PlanCall}}
	if call.Config.IsNull() || values.Opaque(call.Planned) {
		return p.Plan
	}
	mends := s.mendsFor(call.Schema, call.Prior, call.Config)
	eachKind(mends, func(kind replanner, mends []*Mend) {
		if action := p.Shown.Action(); action == contract.Update || action == contract.Replace {
			kind.replan(&p, mends)
		}
	})
	eachKind(mends, func(kind planner, mends []*Mend) { kind.plan(&p, mends) })
	return p.finish()
}

// Applying is a call of Apply as the CLI made it, with the provider's result.
type Applying struct {
	contract.ApplyCall
	// Sent is the plan that the provider was given in place of Planned.
	Sent cty.Value
	// Read returns what the provider finds for a state. It returns null if that fails.
	Read func(state cty.Value) cty.Value
}

// Apply returns the result of a create or an update as the CLI is to see it.
func (s *Set) Apply(call Applying) (cty.Value, Outcome) {
	var outcome Outcome
	eachKind(s.mendsFor(call.Schema, call.Prior, call.Config), func(kind applier, mends []*Mend) {
		edited, o := kind.apply(call, mends)
		call.Result = outcome.take(call.Schema, call.Result, edited, o)
	})
	return call.Result, outcome
}

// take returns an edited object and notes who edited it, or returns the original if the edit does not fit the schema.
func (o *Outcome) take(object *schema.Object, original, edited cty.Value, by Outcome) cty.Value {
	o.Aside = append(o.Aside, by.Aside...)
	if len(by.Acted) == 0 || edited.RawEquals(original) || !conforms(object, edited) {
		return original
	}
	o.credit(by.Acted...)
	return edited
}
