package diagnose

import (
	"slices"

	"terraform.local/asplanned/internal/timeline"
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
	var left []Diagnosis
	for _, wantsNoise := range []bool{false, true} {
		isDue := func(d Diagnosis) bool { return d.IsNoise() == wantsNoise && !d.IsWarning() }
		for _, d := range found {
			for _, o := range d.Objects {
				if isDue(d) && !isTaken[o] {
					// What may be an edit must not vanish behind the object's noise.
					if isTaken[o] = true; wantsNoise {
						left = append(left, r.fallbacks[o]...)
					}
				}
			}
		}
		for i := range found {
			if isDue(found[i]) {
				take(&found[i])
			}
		}
	}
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
