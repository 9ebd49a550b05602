package timeline

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// Continue adds the objects of an apply phase to those of the plan that it applies, and returns
// all. The plan's objects may come from the wire or from a saved plan. One of the apply phase
// that belongs to none of them stays by itself, with a FinalPlan and no Plan.
func Continue(planned, applying []*Object) []*Object {
	var deletes, changes []*Object
	for _, o := range applying {
		o.FinalPlan, o.Plan, o.Recreate = o.Plan, nil, nil
		if o.Delete != nil {
			deletes = append(deletes, o)
		} else {
			changes = append(changes, o)
		}
	}
	all := slices.Clone(planned)
	for i, first := range match(deletes, planned, deletedState, replacedState) {
		if first == nil {
			all = append(all, deletes[i])
			continue
		}
		first.Delete, first.Errors = deletes[i].Delete, append(first.Errors, deletes[i].Errors...)
	}
	firsts := match(changes, planned, finalChange, promisedChange)
	for i, first := range firsts {
		o := changes[i]
		if first == nil {
			all = append(all, o)
			continue
		}
		first.FinalPlan, first.Unmended, first.Apply, first.Provider = o.FinalPlan, o.Unmended, o.Apply, o.Provider
		first.Errors = append(first.Errors, o.Errors...)
	}
	preferKeptPromises(planned)
	return all
}

// Name gives the objects of a plan's JSON what the wire has seen of them: the provider's
// version, the evaluated configuration, and the provider's own marks on its reply.
func Name(listed, seen []*Object) {
	for i, found := range match(listed, seen, plannedChange, plannedChange) {
		o := listed[i]
		if found == nil {
			continue
		}
		o.Provider, o.Inferred, o.Unmended, o.process = found.Provider, false, found.Unmended, found.process
		// The planned values stay the CLI's, which has applied ignore_changes to them.
		o.Plan.Config, o.Plan.Legacy = found.Plan.Config, found.Plan.Legacy
		if o.Recreate != nil {
			o.Recreate.Config, o.Recreate.Legacy = found.Promise().Config, found.Plan.Legacy
		}
	}
}

// Follow links each object of a plan to the round whose apply left the state that it starts from.
func Follow(next, applied []*Object) {
	for i, previous := range match(next, applied, storedState, resultingState) {
		if next[i].Previous = previous; previous != nil {
			previous.Next = next[i]
		}
	}
}

// A view is what an object is recognised by in another phase. Two are the same object if their
// states are equal. Where that leaves a choice, as it does among creates, the details decide.
type view struct{ state, details cty.Value }

// A viewer reports false for an object that has no part in the other phase.
type viewer func(*Object) (view, bool)

func deletedState(o *Object) (view, bool) { return view{o.Delete.Prior, cty.EmptyObjectVal}, true }

func replacedState(o *Object) (view, bool) {
	if action := o.Action(); o.Plan == nil || action != contract.Replace && action != contract.Delete {
		return view{}, false
	}
	return view{o.Plan.Prior, cty.EmptyObjectVal}, true
}

func finalChange(o *Object) (view, bool) {
	if o.FinalPlan == nil {
		return view{}, false
	}
	return o.viewOf(o.FinalPlan), true
}

func promisedChange(o *Object) (view, bool) {
	if action := o.Action(); o.Plan == nil || action == contract.NoOp || action == contract.Delete {
		return view{}, false
	}
	return o.viewOf(o.Promise()), true
}

func plannedChange(o *Object) (view, bool) {
	if o.Plan == nil {
		return view{}, false
	}
	return view{o.Plan.Prior, o.Promise().Planned}, true
}

func storedState(o *Object) (view, bool) {
	switch {
	case o.Read != nil:
		return view{o.Read.Prior, cty.EmptyObjectVal}, true
	case o.Plan != nil && !o.Plan.Prior.IsNull():
		return view{o.Plan.Prior, cty.EmptyObjectVal}, true
	default:
		return view{}, false
	}
}

func resultingState(o *Object) (view, bool) {
	if o.Apply == nil || o.Apply.Result.IsNull() {
		return view{}, false
	}
	return view{cty.UnknownAsNull(o.Apply.Result), cty.EmptyObjectVal}, true
}

// viewOf includes the provider's configuration, since equal resources under two aliases are rightly planned apart.
func (o *Object) viewOf(plan *contract.PlanCall) view {
	details := map[string]cty.Value{"config": plan.Config, "planned": plan.Planned}
	if o.process != nil && o.process.Config != cty.NilVal {
		details["provider"] = o.process.Config
	}
	return view{plan.Prior, cty.ObjectVal(details)}
}

// match finds for each object the one among the others that is the same, or nil.
func match(objects, others []*Object, viewOwn, viewOther viewer) []*Object {
	type key struct {
		resourceType string
		state        values.Fingerprint
	}
	type side struct {
		indexes []int
		details []cty.Value
	}
	group := func(all []*Object, viewOf viewer) map[key]side {
		groups := map[key]side{}
		for i, o := range all {
			if v, ok := viewOf(o); ok {
				// The legacy SDK swaps null and empty whenever it opens a state.
				k := key{o.Type, values.LeavesOf(v.state).Fingerprint()}
				groups[k] = side{append(groups[k].indexes, i), append(groups[k].details, v.details)}
			}
		}
		return groups
	}
	found, otherGroups := make([]*Object, len(objects)), group(others, viewOther)
	for k, own := range group(objects, viewOwn) {
		other := otherGroups[k]
		partners := []int{0}
		if len(own.indexes) != 1 || len(other.indexes) != 1 {
			partners = pairAll(own.details, other.details)
		}
		for i, j := range partners {
			if j >= 0 {
				found[own.indexes[i]] = others[other.indexes[j]]
			}
		}
	}
	return found
}

// pairAll also pairs what has nothing in common, in order: all that was known of a create may have changed.
func pairAll(own, others []cty.Value) []int {
	partners, taken := values.Pair(own, others), make([]bool, len(others))
	for _, j := range partners {
		if j >= 0 {
			taken[j] = true
		}
	}
	free := 0
	for i := range partners {
		for free < len(others) && taken[free] {
			free++
		}
		if partners[i] < 0 && free < len(others) {
			partners[i], taken[free] = free, true
		}
	}
	return partners
}

// preferKeptPromises guards against a wrong match among creates that differ only in what was unknown. A final
// plan that was never applied may have broken its promise. But if it keeps that of another create
// whose configuration it fits, the two exchange what the apply phase gave them.
func preferKeptPromises(planned []*Object) {
	const mostChecked = 100 // each is compared with all creates of its type
	creates := map[string][]*Object{}
	for _, o := range planned {
		if promise := o.Promise(); promise != nil && promise.Prior.IsNull() {
			creates[o.Type] = append(creates[o.Type], o)
		}
	}
	keeps := func(first *Object, final *contract.PlanCall) bool {
		return final == nil || len(contract.JudgeFinalPlan(*first.Promise(), *final)) == 0 &&
			(first.Inferred || len(contract.CheckCompatible(final.Schema, first.Promise().Config, final.Config)) == 0)
	}
	for _, alike := range creates {
		checked := 0
		for _, o := range alike {
			if o.Apply != nil || checked == mostChecked || keeps(o, o.FinalPlan) {
				continue
			}
			checked++
			if i := slices.IndexFunc(alike, func(other *Object) bool { return keeps(other, o.FinalPlan) && keeps(o, other.FinalPlan) }); i >= 0 {
				other := alike[i]
				o.FinalPlan, other.FinalPlan = other.FinalPlan, o.FinalPlan
				o.Unmended, other.Unmended = other.Unmended, o.Unmended
				o.Apply, other.Apply = other.Apply, o.Apply
				o.Errors, other.Errors = other.Errors, o.Errors
			}
		}
	}
}
