package layer_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/timeline"
)

// The oracle of the histories. It asks the mock's server what it holds and what that means, and uses nothing of
// the mends.

// A lie is a broken promise. Its first word says which.
type lie string

// foreignMember is added to an object by another resource.
const foreignMember = "visitor"

// difference returns a setting in which the server does not hold what an instance's configuration means, or "".
func (h *history) difference(i *instance, ignore ...string) string {
	if i.state.IsNull() {
		return "the whole object"
	}
	want, got := mock.Meaning(i.config), mock.Meaning(h.stored(i))
	for _, setting := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		if want[setting] != got[setting] && !slices.Contains(ignore, setting) {
			return fmt.Sprintf("%s is %q, and not %q", setting, got[setting], want[setting])
		}
	}
	return ""
}

func (h *history) stored(i *instance) cty.Value { return h.server[i.state.GetAttr("id").AsString()] }

// judgePlan holds a plan with mends against the server, and against the plan of the plain CLI.
func (h *history) judgePlan(i *instance, mended *timeline.Object, plain func() *timeline.Object) lie {
	prior, planned, config := mended.Plan.Prior, mended.Plan.Planned, mended.Plan.Config
	switch mended.Action() {
	case contract.NoOp:
		var accepted []string
		if h.acceptsVisitor[i] {
			accepted = []string{"member " + foreignMember}
		}
		if difference := h.difference(i, accepted...); difference != "" {
			return lie("empty plan, although " + difference)
		}
	case contract.Update:
		// A dependent is replaced whenever the arn may change. That it does with the path is the fault itself.
		if config.GetAttr("path").RawEquals(h.stored(i).GetAttr("path")) &&
			!planned.GetAttr("arn").RawEquals(prior.GetAttr("arn")) {
			return "dependent replaced, which the plain CLI keeps"
		}
	case contract.Replace:
		if plain().Action() != contract.Replace {
			return "object replaced, which the plain CLI keeps"
		}
	}
	return ""
}

// judgeApply follows an apply that the CLI has accepted.
func (h *history) judgeApply(i *instance, o *timeline.Object) lie {
	// The server loses a false with mends and without. No plan may then be empty, which judgePlan sees to.
	if difference := h.difference(i, "enabled", "member "+foreignMember); difference != "" {
		return lie("edit lost: " + difference)
	}
	isPlanned := strings.Contains(o.FinalPlan.Planned.GetAttr("member").GoString(), foreignMember)
	if _, isHeld := mock.Meaning(h.stored(i))["member "+foreignMember]; isHeld != isPlanned {
		return lie(fmt.Sprintf("member of another resource: planned %t, held %t", isPlanned, isHeld))
	}
	return ""
}
