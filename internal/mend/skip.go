package mend

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// Skip leaves one very change out of a plan, until either side of it moves.
type Skip struct {
	// From is what the state holds, and To what is planned or configured. They are literals, without
	// the attribute's type. An object may leave out its attributes that are null, "" or empty.
	From, To cty.Value
}

const skipArgument = "skip"

func (Skip) arguments() []string { return []string{skipArgument} }

func (Skip) decode(arguments map[string]cty.Value) (Kind, *ArgumentError) {
	given := arguments[skipArgument]
	k := Skip{From: entry(given, "from"), To: entry(given, "to")}
	if isAbsent(k.From) || isAbsent(k.To) || given.LengthInt() != 2 {
		return nil, invalid(skipArgument, `skip takes the two sides of a change, as in { from = "web:1", to = "web" }.`)
	}
	if values.Identical(k.From, k.To) {
		return nil, invalid(skipArgument, "from and to are the same, so there is no change to skip.")
	}
	return k, nil
}

func (k Skip) encode() map[string]cty.Value {
	return map[string]cty.Value{skipArgument: cty.ObjectVal(map[string]cty.Value{"from": k.From, "to": k.To})}
}

func (k Skip) check(a attribute) error {
	for _, side := range []cty.Value{k.From, k.To} {
		if !side.IsNull() && !a.shape.IsDynamic() && !a.shape.IsBlock() &&
			isPrimitive(side) != a.shape.Type.IsPrimitiveType() {
			return fmt.Errorf("from and to must each be null or a whole value of the attribute, which is a %s",
				a.shape.Type.FriendlyName())
		}
	}
	return nil
}

func (Skip) risk() string {
	return "wrong unless the server already holds what you mean,\nalthough the provider reads it as the from value."
}

// startsAt reports whether the prior state holds the From side at a place.
func (k Skip) startsAt(p place) bool { return !isAbsent(p.prior) && p.denotes(k.From, p.prior) }

// covers reports whether the plan makes this very change at a place.
func (k Skip) covers(p place) bool {
	if !p.config.IsWhollyKnown() || !p.planned.IsKnown() || !k.startsAt(p) || values.Identical(p.prior, p.planned) {
		return false
	}
	return p.denotes(k.To, cty.UnknownAsNull(p.planned)) || !p.config.IsNull() && p.denotes(k.To, p.config)
}

// A skipping edits the values of one plan at the places whose change is skipped.
type skipping struct {
	*planning
	mends []*Mend
	// first is the provider's plan without any skip.
	first contract.PlanCall
	by    Outcome
}

// edit changes a value at each skipped place. There it may consult want, which may be absent.
func (s *skipping) edit(value, want cty.Value, change func(place) cty.Value) cty.Value {
	root := rootOf(s.first, value, cursorFor(s.mends...))
	root.planned, root.want = s.first.Planned, want
	return root.editSkipped(&s.by, Skip.covers, change)
}

// hide returns how an answer is shown: with the prior value at each skipped place.
func (s *skipping) hide(answer *contract.PlanCall) contract.PlanCall {
	shown := s.showing(answer)
	shown.Planned = s.edit(answer.Planned, absent, func(p place) cty.Value { return p.prior })
	shown.Config = s.edit(s.Shown.Config, absent, priorAsConfig)
	return shown
}

// settled returns the prior state as if the skipped changes of a plan had been made.
func (s *skipping) settled(planned cty.Value) cty.Value {
	return s.edit(s.first.Prior, planned, func(p place) cty.Value {
		if isAbsent(p.want) && p.shape.IsField() {
			return p.value
		}
		return cty.UnknownAsNull(withKnowns(newPlace(p.shape, p.want, everywhere).against(p.value)))
	})
}

// replan first finds out whether the provider has anything else to do. It is asked with the state's values
// in the configuration, or, as that cannot reach a computed attribute, with the planned ones in the state.
func (Skip) replan(p *planning, mends []*Mend) {
	s := skipping{planning: p, mends: mends, first: p.Own}
	defer s.awaitUnknowns()
	config := s.edit(s.first.Config, absent, priorAsConfig)
	s.noteStale()
	if len(s.by.Acted) == 0 {
		return
	}
	quiet := p.ask(s.first.Prior, config)
	if quiet == nil || quiet.Action() != contract.NoOp {
		answer := p.ask(s.settled(s.first.Planned), s.first.Config)
		if answer != nil && answer.Action() == contract.NoOp {
			answer.Prior, answer.Planned, quiet = s.first.Prior, s.first.Prior, answer
		}
	}
	if quiet != nil && quiet.Action() == contract.NoOp {
		p.prefer(quiet, s.hide(quiet), s.by)
		return
	}
	s.replanChange(quiet)
}

// noteStale finds the skips whose To side has been edited. If the provider does not read the value back, the
// state will be the same after the edit has been sent, and nothing could then tell an edit back from no edit.
func (s *skipping) noteStale() {
	var stale Outcome
	isUnused := func(m *Mend) bool { return !slices.Contains(s.by.Acted, m) }
	root := rootOf(s.first, s.first.Config, cursorFor(s.mends...).only(isUnused))
	root.planned = s.first.Planned
	hasMovedOn := func(k Skip, p place) bool {
		return k.startsAt(p) && p.config.IsWhollyKnown() && p.planned.IsKnown() && !values.Identical(p.prior, p.planned)
	}
	root.editSkipped(&stale, hasMovedOn, func(p place) cty.Value { return p.value })
	s.Add(stale.stoodAside(HasMovedOn))
}

// replanChange plans a change that has another reason. The provider gets all that is configured, and
// keeps what only the server holds. The plan shows nothing of that, as it would not under ignore_changes.
func (s *skipping) replanChange(quiet *contract.PlanCall) {
	config := s.edit(s.first.Config, absent, withAdditions)
	answer := s.ask(s.first.Prior, config)
	if answer != nil && answer.Action() == contract.Replace {
		prior, settled := s.first.Prior.AsValueMap(), s.settled(answer.Planned)
		for _, path := range answer.ReplacePaths() {
			if name := values.Text(values.KeyOf(path[0])); s.Schema.Field(name) != nil {
				prior[name] = settled.GetAttr(name)
			}
		}
		answer = s.ask(cty.ObjectVal(prior), config)
	}
	if answer == nil {
		s.Add(s.by.stoodAside(WouldBeInvalid))
		return
	}
	shown := s.hide(answer)
	if quiet != nil && !s.Config.IsWhollyKnown() {
		// The final plan may have no change left, and then nothing that follows from the skipped one either.
		root := rootOf(shown, shown.Planned, everywhere)
		root.want = quiet.Planned
		shown.Planned = root.editAttributes(func(p place) cty.Value {
			if p.unset && !values.Identical(p.value, p.want) && !values.Identical(p.value, p.prior) {
				return p.unknown()
			}
			return p.value
		})
	}
	s.prefer(answer, shown, s.by)
}

// awaitUnknowns makes a value wholly unknown if a part of it is, and it may still turn out to be
// the skipped change. The final plan then shows the prior value, which may differ in the known parts too.
func (s *skipping) awaitUnknowns() {
	if s.Shown.Action() != contract.Update || s.Config.IsWhollyKnown() {
		return
	}
	var by Outcome
	mayCover := func(k Skip, p place) bool { return k.startsAt(p) && p.config.IsKnown() && !p.config.IsWhollyKnown() }
	shown := s.Shown
	for _, value := range []*cty.Value{&shown.Planned, &shown.Config} {
		*value = rootOf(s.Shown, *value, cursorFor(s.mends...)).editSkipped(&by, mayCover, place.unknown)
	}
	if len(by.Acted) > 0 && worse(s.Shown, shown) == "" {
		s.Shown = shown
		s.Add(by)
	}
}

// apply gives the result the side of a skipped change that the plan showed.
func (Skip) apply(call Applying, mends []*Mend) (result cty.Value, o Outcome) {
	root := newPlace(call.Schema.Shape(), call.Result, cursorFor(mends...))
	root.want, root.planned = call.Planned, call.Sent
	isOtherSide := func(k Skip, p place) bool {
		if call.Failed || !p.want.IsKnown() || !p.value.IsWhollyKnown() || isAbsent(p.want) && p.shape.IsField() {
			return false
		}
		echoesSent := p.denotes(k.From, p.want) && keeps(p.planned, p.value)
		// The CLI lets the legacy SDK store what the server said.
		readsAsFrom := !call.Legacy && p.denotes(k.From, p.value) && p.denotes(k.To, cty.UnknownAsNull(p.want))
		return echoesSent || readsAsFrom
	}
	result = root.editSkipped(&o, isOtherSide, func(p place) cty.Value {
		return cty.UnknownAsNull(withKnowns(newPlace(p.shape, p.want, everywhere).against(p.value)))
	})
	return result, o
}

// editSkipped returns the value with each place replaced at which a skip passes a test.
// Unlike edit, it also reaches the keys that the value lacks, and adds and removes them.
func (p place) editSkipped(o *Outcome, test func(Skip, place) bool, change func(place) cty.Value) cty.Value {
	for _, m := range p.named() {
		if test(m.Kind.(Skip), p) {
			o.credit(m)
			return change(p)
		}
	}
	p.cursor = cursor{ahead: p.ahead}
	inner := func(child place) cty.Value { return child.editSkipped(o, test, change) }
	switch {
	case p.isIdle():
		return p.value
	case p.hasFreeKeys():
		return p.editKeys(inner)
	default:
		return p.edit(inner)
	}
}
