package mend

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// replay returns a plan for Set.Plan, with a model in place of the provider, which is gone by then.
//
// The model plans what the provider did, with whatever the configuration now says otherwise. If that
// leaves none of the known changes that the provider saw, it plans no change, and so no unknowns either.
func replay(seen contract.PlanCall, refresh *contract.ReadCall) Planning {
	changesNothingKnown := func(call contract.PlanCall) bool {
		root := placeOfFault(call, call.Prior, call.Planned)
		return isFineThroughout(root, func(p place) bool { return isUnchanged(p, call.Legacy) })
	}
	sawChange := sync.OnceValue(func() bool { return !changesNothingKnown(seen) })
	ask := func(prior, config cty.Value) *contract.PlanCall {
		answer := seen
		answer.Prior, answer.Config = prior, config
		if !config.RawEquals(seen.Config) {
			answer.Planned = followConfig(placeOfFault(seen, seen.Planned, config))
		}
		isSame := prior.RawEquals(seen.Prior) && config.RawEquals(seen.Config)
		if !isSame && config.IsWhollyKnown() && sawChange() && changesNothingKnown(answer) {
			answer.Planned = prior
		}
		return &answer
	}
	return Planning{PlanCall: seen, Refresh: refresh, Ask: ask}
}

// followConfig gives a plan the wanted value of each argument that it took from the configuration.
func followConfig(root place) cty.Value {
	root.cursor = cursor{active: anySpelling}
	return root.editAttributes(func(p place) cty.Value {
		if p.unset || isAbsent(p.want) || !values.Identical(p.value, p.config) {
			return p.value
		}
		return p.want
	})
}

// readsNothingNew is the least that a read can find.
func readsNothingNew(state cty.Value) cty.Value { return state }

// isUnchanged reports whether the wanted value, a plan, keeps the value as far as it is known.
// Once the legacy SDK plans any change, it also mixes up null and "" elsewhere.
func isUnchanged(p place, legacy bool) bool {
	return keepsWanted(p) || legacy && values.IsBlank(p.want) && values.IsBlank(p.value)
}

// isFineThroughout reports whether a place needs no mend at all.
func isFineThroughout(p place, isFine func(place) bool) bool {
	_, ok := search{isFine: isFine}.run(p, name{})
	return ok
}

// withKnowns returns the value with the wanted one in place of each unknown, where there is one.
func withKnowns(p place) cty.Value {
	switch {
	case p.value.IsWhollyKnown():
		return p.value
	case p.value.IsKnown():
		return p.edit(withKnowns)
	case isAbsent(p.want) || !p.want.IsKnown():
		return p.value
	default:
		return p.want
	}
}
