package fix

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/lastapply"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/timeline"
)

const replacesMore = "the resource should be replaced whenever the other one's attribute changes."

// withFaults puts the faults of the last apply, and of the plan's own calls, before the causes in the plan. An
// apply that failed on a value leaves that value as a change too, which then belongs to the fault.
func (s *session) withFaults(r *root, faults []lastapply.Fault, inPlan []*cause) (all []*cause) {
	seen := map[string]bool{}
	for _, fault := range faults {
		c := r.causeOfFault(fault)
		if c == nil || seen[c.key()] || s.isCured(c) || r.isInSettings(fault) {
			continue
		}
		seen[c.key()] = true
		var left []*cause
		if isAboutValue(fault.Kind) {
			inPlan = slices.DeleteFunc(inPlan, func(other *cause) bool {
				isLeft := !other.mayBeEdit && isSubset(other.addresses, c.addresses) &&
					sharesArgument(other.paths, c.paths)
				if isLeft {
					left = append(left, other)
				}
				return isLeft
			})
		}
		c.add(joined(left, (*cure).isEdit))
		r.addCuresOfFault(c, left)
		all = append(all, c)
		if !slices.ContainsFunc(c.cures, func(own *cure) bool { return s.settled[own.key()] == "" }) {
			all = append(all, left...)
		}
	}
	return append(all, inPlan...)
}

func (s *session) isCured(c *cause) bool {
	return slices.ContainsFunc(s.kept, func(kept *cure) bool {
		return kept.cause.fault != nil && kept.cause.key() == c.key()
	})
}

func isAboutValue(kind diagnose.Kind) bool {
	return slices.Contains([]diagnose.Kind{
		diagnose.KindRespelt, diagnose.KindServerAdds, diagnose.KindNotReturned, diagnose.KindOtherValue,
	}, kind)
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

func sharesArgument(paths, others []string) bool {
	argumentOf := func(path string) string { return path[:strings.IndexAny(path+".", ".[")] }
	return slices.ContainsFunc(paths, func(path string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return argumentOf(path) == argumentOf(other) })
	})
}

// joined makes one cure from the first matching one of each cause. It returns nil unless each has one.
func joined(causes []*cause, matches func(*cure) bool) *cure {
	if len(causes) == 0 {
		return nil
	}
	all := new(cure)
	for _, c := range causes {
		i := slices.IndexFunc(c.cures, matches)
		if i < 0 {
			return nil
		}
		one := c.cures[i]
		all.edits, all.mends = append(all.edits, one.edits...), append(all.mends, one.mends...)
		all.removes = append(all.removes, one.removes...)
		if one.judgement != "" && (all.judgement == "" || all.judgement == meaningIsEqual) {
			all.judgement = one.judgement
		}
	}
	return all
}

// objectsAt lists the objects of the plan that have a fault.
func (r *root) objectsAt(fault lastapply.Fault) []*timeline.Object {
	return slices.DeleteFunc(slices.Clone(r.Input.Planned), func(o *timeline.Object) bool {
		return o.Plan == nil || o.Listing.Deposed || o.Action() == contract.Delete || !r.findings.IsAt(fault, o)
	})
}

// causeOfFault returns nil if the resource is no longer configured.
func (r *root) causeOfFault(fault lastapply.Fault) *cause {
	c := &cause{
		root: r, title: printable.Line(fault.Title), remedy: fault.Remedy, paths: fault.Paths, fault: &fault,
		replaces: len(fault.Tainted) > 0,
	}
	for _, o := range r.objectsAt(fault) {
		c.addresses = append(c.addresses, o.Address())
	}
	switch {
	case len(c.addresses) > 0:
	case r.HasPlan && (len(fault.Blocks) > 0 || len(r.Config.BlocksOfType(fault.Type)) == 0):
		return nil
	case len(fault.Blocks) > 0:
		c.addresses = fault.Blocks
	default:
		c.addresses = []string{fault.Type}
	}
	if c.seen = c.name(); len(c.paths) > 0 {
		c.seen += ", at " + printable.Line(printable.List(c.paths))
	}
	return c
}

// addCuresOfFault takes the causes that the fault has left in the plan.
func (r *root) addCuresOfFault(c *cause, left []*cause) {
	fault := *c.fault
	c.add(r.triggerCure(fault))
	if fault.Route {
		c.add(&cure{route: fault.Type, judgement: judgementOnRoute(fault.Type, fault.Kind, fault.Certain)})
	}
	tested, err := settings.Parse([]byte(fault.Mends), settings.FileName)
	if err != nil || len(tested.Mends) == 0 {
		return
	}
	mends, ok := r.narrowed(tested.Mends, r.objectsAt(fault))
	if !ok {
		mends = tested.Mends
	}
	// Under a loose equivalence, the spelling that the failed apply has stored looks like an edit.
	exact := joined(left, func(one *cure) bool { return len(one.mends) > 0 })
	if exact != nil && slices.ContainsFunc(mends, isLoose) {
		if exact.mends = slices.Concat(mends, exact.mends); exact.judgement == meaningIsEqual {
			exact.judgement = "" // the tested mend says just that
		}
		c.add(exact)
	}
	c.add(&cure{mends: mends})
}

func (r *root) triggerCure(fault lastapply.Fault) *cure {
	c := &cure{judgement: replacesMore}
	for _, trigger := range fault.Triggers {
		block := r.Config.Block(trigger.Block)
		if block == nil {
			return nil
		}
		edit := diagnose.Edit{
			Action: diagnose.ReplaceTriggeredBy, Block: block, Range: block.Range(), Reference: trigger.Reference,
		}
		isOther := func(o *timeline.Object) bool { return !r.findings.IsAt(fault, o) }
		if !r.mayEdit(edit) || slices.ContainsFunc(r.instancesOf(block), isOther) {
			return nil
		}
		c.edits = append(c.edits, edit)
	}
	if !c.isEdit() {
		return nil
	}
	return c
}

// isInSettings reports whether the settings already have a fault's cure, as when the user has pasted it.
func (r *root) isInSettings(fault lastapply.Fault) bool {
	in := r.command.Settings
	if slices.ContainsFunc(in.Routes, func(b settings.Route) bool { return fault.Route && b.Matches(fault.Type) }) {
		return true
	}
	tested, _ := settings.Parse([]byte(fault.Mends), settings.FileName) // with an error there are no mends
	narrow, _ := r.narrowed(tested.Mends, r.objectsAt(fault))
	isMissing := func(m mend.Mend) bool { return !slices.ContainsFunc(in.Mends, m.Equal) }
	hasAll := func(mends []mend.Mend) bool { return len(mends) > 0 && !slices.ContainsFunc(mends, isMissing) }
	return hasAll(tested.Mends) || hasAll(narrow)
}

// forgetCured takes the faults that are cured out of each root's findings.
func (s *session) forgetCured() error {
	for _, r := range s.latest.roots {
		findings := r.findings
		findings.Faults = slices.DeleteFunc(slices.Clone(findings.Faults), func(fault lastapply.Fault) bool {
			c := r.causeOfFault(fault)
			return c != nil && s.isCured(c) && len(r.taintedBy(fault)) == 0
		})
		if len(findings.Faults) < len(r.findings.Faults) {
			if err := findings.Write(r.command.DataDir); err != nil {
				return err
			}
			r.findings = findings
		}
	}
	return nil
}
