package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
	"terraform.local/asplanned/internal/values"
)

// explainDeferral explains a data source that is read only during the apply.
func (r *reading) explainDeferral(data *timeline.Object) {
	block := r.blocks[data]
	d := r.diagnosis(data, Deferred)
	if block == nil {
		r.add(d)
		return
	}
	if data.Listing.Reason == "read_because_check_nested_block" {
		r.intended(data, Checked)
		return
	}
	if data.Listing.Reason != "read_because_dependency_pending" {
		isExplained := false
		for _, path := range block.Arguments() {
			if c := (Change{path, cty.NullVal(cty.DynamicPseudoType),
				values.At(data.Plan.Planned, path)}); !c.After.IsWhollyKnown() {
				isExplained = r.explainUnknown(data, c) || isExplained
			}
		}
		if isExplained {
			return
		}
	}
	for _, dependency := range block.DependsOn() {
		if pending := r.pendingUnder(dependency); pending != nil {
			d.Cause, d.Dependency, d.Certain = DeferredByDependsOn, &dependency, true
			d.WaitsFor = pending.Address()
			r.add(d)
			return
		}
	}
	if pending := r.allReferred(data, block.Origins(nil), isPending); len(pending) > 0 {
		d.WaitsFor = pending[0].objects[0].Address()
	}
	r.add(d)
}

// pendingUnder returns a resource with a planned change that a depends_on waits for, or nil.
func (r *reading) pendingUnder(dependency tracer.Dependency) *timeline.Object {
	pending, ok := r.pending[dependency.Target]
	if !ok {
		if i := slices.IndexFunc(r.Planned, func(o *timeline.Object) bool {
			return o.Action() != contract.NoOp && dependency.Covers(planjson.BlockAddress(o.Address()))
		}); i >= 0 {
			pending = r.Planned[i]
		}
		r.pending[dependency.Target] = pending
	}
	return pending
}

// blameReaders turns the diagnosis of a data source that waits into one of the resources that it makes change.
func (d *Diagnosis) blameReaders(r *reading) {
	if d.Cause.Kind != KindDeferredRead {
		return
	}
	isData := func(o *timeline.Object) bool { return o.Action() == planjson.Reading }
	i := slices.IndexFunc(d.Followers, func(o *timeline.Object) bool { return !isData(o) })
	if i < 0 {
		d.Cause, d.Certain = ReadLater, true
		return
	}
	sources := slices.Concat(d.Objects, slices.DeleteFunc(slices.Clone(d.Followers), func(o *timeline.Object) bool {
		return !isData(o)
	}))
	isSource := map[*timeline.Object]bool{}
	for _, source := range sources {
		isSource[source] = true
	}
	d.CausedBy, d.Sources = d.Addresses(), sources
	reads := test{"read by " + sources[0].Address(), func(o *timeline.Object, _ tracer.Origin) bool {
		return isSource[o]
	}}
	followers := slices.DeleteFunc(d.Followers, isData)
	d.Objects, d.Followers = nil, nil
	for _, o := range followers {
		changes := slices.DeleteFunc(differences(*o.Plan), func(c Change) bool {
			return c.After.IsWhollyKnown() || len(r.allReferred(o, r.origins(o, c.Path), reads)) == 0
		})
		if len(changes) == 0 && len(d.Objects) > 0 {
			d.Followers = append(d.Followers, o)
			continue
		}
		if d.Objects = append(d.Objects, o); len(d.Objects) == 1 {
			d.Changes, d.Block = changes, r.blocks[o]
		}
	}
}
