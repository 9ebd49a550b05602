package diagnose

import (
	"slices"

	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
)

// spread gives each object that has no cause of its own to one cause that it leads back to, and
// returns the diagnoses with those for what is left. Real changes choose before noise does, so that
// nothing is put down to noise which a real change reaches too.
func (r *reading) spread(found []Diagnosis) []Diagnosis {
	groupsOf, linksOf := map[*timeline.Object][]*group{}, map[*group][]link{}
	for _, l := range r.links {
		if linksOf[l.from] == nil {
			for _, o := range l.from.objects {
				groupsOf[o] = append(groupsOf[o], l.from)
			}
		}
		linksOf[l.from] = append(linksOf[l.from], l)
	}
	isTaken, isDone := map[*timeline.Object]bool{}, map[*group]bool{}
	for _, d := range found {
		for _, o := range d.Objects {
			isTaken[o] = isTaken[o] || !d.IsWarning()
		}
	}
	take := func(d *Diagnosis) {
		for queue := r.inThisPlan(d.Objects); len(queue) > 0; queue = queue[1:] {
			for _, from := range groupsOf[queue[0]] {
				if isDone[from] {
					continue
				}
				isDone[from] = true
				for _, l := range linksOf[from] {
					if !isTaken[l.to] && (!d.IsNoise() || r.fallbacks[l.to] == nil) {
						isTaken[l.to], queue = true, append(queue, l.to)
						d.Followers = append(d.Followers, l.to)
					}
				}
			}
		}
	}
	for _, wantsNoise := range []bool{false, true} {
		for i := range found {
			if d := &found[i]; d.IsNoise() == wantsNoise && !d.IsWarning() {
				take(d)
			}
		}
	}
	var left []Diagnosis
	for _, l := range r.links {
		if !isTaken[l.to] {
			own := r.fallbacks[l.to]
			if isTaken[l.to] = true; own == nil {
				own = []Diagnosis{r.diagnosis(l.to, UntracedUnknown)}
			}
			left = append(left, own...)
			take(&left[len(left)-1])
		}
	}
	// An object with a cause of its own may also have a change whose link was not proved.
	for i := range found {
		found[i].blameReaders(r)
	}
	return slices.Concat(found, merge(left))
}

// inThisPlan returns the objects of the plan for those of a diagnosis, which may be of the apply before it.
func (r *reading) inThisPlan(objects []*timeline.Object) []*timeline.Object {
	current := slices.Clone(objects)
	for i, o := range current {
		if o.Next != nil {
			current[i] = o.Next
		}
	}
	return current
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
	sources := slices.Concat(d.Objects, slices.DeleteFunc(slices.Clone(d.Followers), func(o *timeline.Object) bool { return !isData(o) }))
	isSource := map[*timeline.Object]bool{}
	for _, source := range sources {
		isSource[source] = true
	}
	d.CausedBy, d.Sources = d.Addresses(), sources
	reads := test{"read by " + sources[0].Address(), func(o *timeline.Object, _ tracer.Origin) bool { return isSource[o] }}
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
