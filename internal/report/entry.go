package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
)

// An entry is a diagnosis with the module that it belongs to. Every format takes its words from here.
type entry struct {
	diagnose.Diagnosis
	module *Module
	// isJoined is set if it stands for several diagnoses of the same objects that may be edits.
	isJoined bool
}

// entries lists what is worth telling a person.
func (r Report) entries() (all []entry) {
	for i, m := range r.Modules {
		edited := map[string]int{}
		for _, d := range m.Diagnoses {
			if d.Harmless {
				continue
			}
			// Most such changes are edits, and a person thinks of all the edits of a resource as one.
			if d.MayBeEdit && d.Origin == nil && d.Cause != diagnose.Respelt {
				addresses := strings.Join(d.Addresses(), " ")
				if first, ok := edited[addresses]; ok {
					all[first].addEdited(d)
					continue
				}
				edited[addresses] = len(all)
			}
			all = append(all, entry{Diagnosis: d, module: &r.Modules[i]})
		}
	}
	return all
}

func (e *entry) addEdited(d diagnose.Diagnosis) {
	e.isJoined, e.Changes, e.Edits = true, slices.Concat(e.Changes, d.Changes), slices.Concat(e.Edits, d.Edits)
	e.Follows, e.Followers = slices.Concat(e.Follows, d.Follows), slices.Concat(e.Followers, d.Followers)
}

func (e entry) title() string {
	title := e.Cause.Title
	if e.Cause == diagnose.NewEveryTime && e.Origin.Name != tracer.SomeFunction {
		title = e.Origin.Name + "() is new in every plan"
	}
	switch {
	case e.isJoined:
		return "Edits, or else: Values that do not come back as configured"
	case e.MayBeEdit:
		return "An edit, or else: " + title
	case !e.Certain && e.Cause.Kind != diagnose.KindUntraced && e.Cause != diagnose.Vanished && e.Cause != diagnose.Due:
		return "Possibly: " + title
	default:
		return title
	}
}

// heading is the title with the number of changes.
func (e entry) heading() string {
	count, replaced := e.Count(), e.Replacements()
	switch {
	case count == 0:
		return e.title()
	case replaced == count:
		return fmt.Sprintf("%s (%s)", e.title(), printable.Plural(count, "replacement"))
	case replaced > 0:
		return fmt.Sprintf("%s (%s, with %s)", e.title(), printable.Plural(count, "change"), printable.Plural(replaced, "replacement"))
	default:
		return fmt.Sprintf("%s (%s)", e.title(), printable.Plural(count, "change"))
	}
}

// detail says where the fault is, what was seen, and what to do.
func (e entry) detail() string {
	return e.module.safe(strings.Join(append(e.seen(), e.advice()...), "\n"))
}

func (e entry) seen() []string {
	lines := append([]string{e.subject()}, indentAll(changeLines(e.Diagnosis), "  ")...)
	if others := e.likewise(); len(others) > 0 {
		lines = append(lines, "The same goes for "+abridged(others)+".")
	}
	lines = append(lines, e.evidence()...)
	if !e.MayBeEdit && e.Cause.Explanation != "" {
		lines = append(lines, explanation(e.Diagnosis))
	}
	if len(e.Follows) > 0 {
		verb := "It reaches "
		if len(e.Followers) > 0 {
			verb = "It also changes "
		}
		lines = append(lines, verb+abridged(e.Follows)+".")
	}
	return lines
}

func (e entry) subject() string {
	o, addresses := e.Object(), e.Addresses()
	subject := cmp.Or(abridged(addresses), o.Type, "No resource")
	var notes []string
	switch {
	case len(addresses) == 0 && len(e.Objects) > 1:
		subject += fmt.Sprintf(", %d instances", len(e.Objects))
	case len(addresses) > 1 && len(e.Changes) > 0:
		subject = o.Address()
	}
	if place := e.place(); place != "" && (len(addresses) < 2 || len(e.Changes) > 0) {
		notes = append(notes, place)
	}
	if o.Listing == nil || e.Rule != contract.Converge {
		notes = append(notes, o.Provider.String())
	}
	if len(notes) > 0 {
		subject += " (" + strings.Join(notes, ", ") + ")"
	}
	if e.module.Dir != "" {
		subject += " in " + e.module.Dir
	}
	return subject
}

// likewise names the objects at fault whose changes are not shown, unless they are named as rivals.
func (e entry) likewise() []string {
	if len(e.Changes) == 0 || e.Object().Address() == "" {
		return nil
	}
	isNamed := map[string]bool{e.Object().Address(): true}
	for _, rival := range e.Rivals {
		isNamed[rival.Address()] = true
	}
	return slices.DeleteFunc(e.Addresses(), func(address string) bool { return isNamed[address] })
}

// place is where the first change's argument is set, or else where its resource is declared.
func (e entry) place() string {
	switch {
	case e.Block == nil:
		return ""
	case len(e.Changes) == 0:
		return tracer.Place(e.Block.Range())
	default:
		return tracer.Place(e.Block.Setting(e.Changes[0].Path).Range())
	}
}

// evidence names the other parts of the configuration that are involved.
func (e entry) evidence() (lines []string) {
	if e.Rule == contract.Crash {
		lines = append(lines, "The provider did not answer "+e.Object().CrashedIn+".")
	}
	if others := e.otherRivals(); len(others) > 0 {
		lines = append(lines, "The other resource is "+abridged(others)+".")
	}
	if dependency := e.Dependency; dependency != nil {
		lines = append(lines, fmt.Sprintf("%s waits for %s, because of the depends_on of %s.",
			abridged(e.CausedBy), e.WaitsFor, at(dependency.Holder, tracer.Place(dependency.Range))))
	} else if e.Cause.Kind == diagnose.KindDeferredRead {
		lines = append(lines, abridged(e.CausedBy)+" waits for "+cmp.Or(e.WaitsFor, "the apply")+".")
	}
	if e.Cause == diagnose.DynamicUnknown {
		return append(lines, fmt.Sprintf("%s iterates over %s.", at("The dynamic block", tracer.Place(e.Place)),
			trail(*e.Origin)))
	}
	if e.Origin != nil {
		lines = append(lines, "The value comes from "+trail(*e.Origin)+".")
	}
	if e.Refreshed && e.Object().Previous == nil && slices.Contains(valueKinds, e.Cause.Kind) {
		lines = append(lines, "The refresh found this: the server, the provider or someone else has done it, "+
			"or an update has failed.")
	}
	return lines
}

var valueKinds = []diagnose.Kind{diagnose.KindServerAdds, diagnose.KindNotReturned, diagnose.KindOtherValue}

func (e entry) otherRivals() (names []string) {
	seen := map[*timeline.Object]bool{e.Object(): true}
	for _, rival := range e.Rivals {
		if !seen[rival] {
			seen[rival] = true
			place := ""
			if block := e.module.Config.Block(rival.Address()); block != nil {
				place = tracer.Place(block.Range())
			}
			names = append(names, at(rival.Address(), place))
		}
	}
	return names
}

// trail names an origin, and the locals and variables through which it arrives.
func trail(origin tracer.Origin) string {
	name := origin.Name
	switch {
	case origin.Kind == tracer.Reference:
		name = origin.Block.Address
		if origin.NamesAttribute() {
			name += "." + origin.Keys[0].AsString()
		}
	case origin.Kind == tracer.Function && name != tracer.SomeFunction:
		name += "()"
	}
	var hops []string
	for _, hop := range slices.Backward(origin.Via) {
		hops = append(hops, hop.Name)
	}
	if name = at(name, tracer.Place(origin.Range)); len(hops) > 0 {
		name += ", through " + abridged(hops)
	}
	return name
}

func at(name, place string) string {
	if place == "" {
		return name
	}
	return name + " (" + place + ")"
}

func abridged(addresses []string) string {
	const most = 3
	if more := len(addresses) - most; more > 1 {
		addresses = append(slices.Clone(addresses[:most]), fmt.Sprintf("%d more", more))
	}
	return joinWords(addresses)
}
