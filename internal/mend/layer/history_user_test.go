package layer_test

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
)

// accept takes what `fix` proposes for a plan, if the user can truly say that the server's value is right.
func (h *history) accept(i *instance, o *timeline.Object) bool {
	if h.difference(i, "member "+foreignMember) != "" {
		return false
	}
	var others []*timeline.Object
	for _, other := range h.instances {
		if other != i {
			plan := contract.PlanCall{Prior: other.state, Config: other.config}
			others = append(others, &timeline.Object{Type: other.name, Schema: other.object, Plan: &plan})
		}
	}
	mends, _ := mend.Propose(o, others) // with an error there are none
	if !h.paste(mends) {
		return false
	}
	h.acceptsVisitor[i] = h.acceptsVisitor[i] || strings.Contains(mend.Format(mends), foreignMember)
	return true
}

// heed counts what the mends did, and removes a skip when its notice says to.
func (h *history) heed(outcome mend.Outcome) {
	for _, m := range outcome.Acted {
		h.seen[m.Argument()]++
	}
	for _, aside := range outcome.Aside {
		if aside.Reason == mend.HasMovedOn {
			h.notef("  removed a skip of %s", aside.Mend.Path)
			h.mends = slices.DeleteFunc(slices.Clone(h.mends), aside.Mend.Equal)
		}
	}
}
