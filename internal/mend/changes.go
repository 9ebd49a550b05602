package mend

import (
	"maps"
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// A change is an attribute that a plan changes.
type change struct {
	path string
	// configured is set if the change is the configuration's, and unknown if that is not known yet.
	configured, unknown bool
	// before and after are set if the attribute is a string.
	before, after string
}

// changesIn lists what a plan changes, in the order of the paths. It leaves out
// write-only arguments, and computed attributes that only become unknown.
func changesIn(plan contract.PlanCall) []change {
	root := rootOf(plan, plan.Planned, everywhere)
	root.planned = plan.Planned
	// A block that was removed is only in the prior state.
	before := root
	before.value = plan.Prior

	found, skipped := map[string]change{}, map[string]bool{}
	var visit func(place, name)
	visit = func(p place, n name) {
		switch {
		case p.isIdle() || p.unset && !p.planned.IsWhollyKnown() || p.readOnly && isAbsent(p.planned):
			skipped[n.path] = true
		case p.isAttribute() || !p.value.IsKnown():
			c := found[n.path]
			c.path, c.configured, c.unknown = n.path, c.configured || !p.unset, c.unknown || !p.config.IsWhollyKnown()
			if !values.Identical(p.prior, p.planned) {
				c.before, c.after = values.Text(p.prior), values.Text(p.planned)
			}
			found[n.path] = c
		case p.planned.IsKnown():
			for _, child := range p.children() {
				visit(child, n.enter(p, child))
			}
		}
	}
	visit(before, name{})
	visit(root, name{})

	var changes []change
	for _, path := range slices.Sorted(maps.Keys(found)) {
		if c := found[path]; (c.unknown || !skipped[path]) && changesAt(root, path, plan.Legacy) {
			changes = append(changes, c)
		}
	}
	return changes
}
