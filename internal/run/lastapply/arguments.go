package lastapply

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// An argument is a top-level attribute or block of one object, with the object's three values.
type argument struct {
	object                *timeline.Object
	name                  string
	config, planned, held cty.Value
}

func plannedArgument(o *timeline.Object, name string) argument {
	return argument{o, name, o.Plan.Config, o.Plan.Planned, o.Plan.Prior}
}

// asked stands for the object with what is asked of the argument. Any edit of that gives another digest.
func (a argument) asked(k key) string {
	name, configured := a.object.Type+"."+a.name, values.Attribute(a.config, a.name)
	if a.name == diagnose.WholeObject {
		return k.digest(name, values.FingerprintOf(a.config))
	}
	if field := a.object.Schema.Field(a.name); field != nil && field.Computed && configured.IsNull() {
		// The provider may make it from anything, also from a file.
		planned := values.FingerprintOf(values.Attribute(a.planned, a.name))
		return k.digest(name, identityOf(a.held), values.FingerprintOf(a.config), planned)
	}
	if !configured.IsWhollyKnown() {
		return ""
	}
	return k.digest(name, identityOf(a.held), values.FingerprintOf(configured))
}

// answered also stands for what the object holds there.
func (a argument) answered(k key) string {
	return k.digest(a.asked(k), contentOf(values.Attribute(a.held, a.name)))
}

// left stands for what is asked, once with what the object holds there and once with what the state has stored.
// Only another apply changes both, and what that has left may be an edit's old value.
func (a argument) left(k key) []string {
	if a.asked(k) == "" {
		return nil
	}
	stored := values.Attribute(storedState(a.object), a.name)
	return []string{a.answered(k), k.digest(a.asked(k), contentOf(stored))}
}

// wasWrittenBy reports whether an apply has written each part of the held value that is not the planned one.
func (a argument) wasWrittenBy(call *timeline.Applied) bool {
	at := func(state cty.Value) values.Leaves { return values.LeavesOf(values.Attribute(state, a.name)) }
	held, planned, prior := at(a.held), at(a.planned), at(call.Prior)
	isOlder := func(leaf string) bool { return has(prior, leaf) && !has(planned, leaf) }
	return slices.Equal(at(call.Result), held) &&
		(call.Prior.IsNull() || !slices.Equal(prior, held) && !slices.ContainsFunc(held, isOlder))
}

// Outlived reports whether the apply was given an argument as a plan now has it, and did not leave it so.
func (f Findings) Outlived(o *timeline.Object, name string) bool {
	isNotKept := func(digest string) bool { return has(f.NotKept, digest) }
	return len(f.NotKept) > 0 && o.Plan != nil && slices.ContainsFunc(plannedArgument(o, name).left(f.key), isNotKept)
}

// WasRewritten reports whether what an object of a plan holds in an argument is the server's answer to
// the configured value. If not, it may be an older value that the configured one has never replaced.
func (f Findings) WasRewritten(o *timeline.Object, name string) bool {
	return f.Outlived(o, name) && has(f.Rewritten, plannedArgument(o, name).answered(f.key))
}

func (f *Findings) addArguments(in diagnose.Input, diagnoses []diagnose.Diagnosis, earlier Findings) {
	add := func(a argument, applied *timeline.Object) {
		f.NotKept = append(f.NotKept, a.left(f.key)...)
		answered := a.answered(f.key)
		if has(earlier.Rewritten, answered) || applied != nil && a.wasWrittenBy(applied.Apply) {
			f.Rewritten = append(f.Rewritten, answered)
		}
	}
	for _, d := range diagnoses {
		for _, part := range d.Parts {
			if o := part.Object(); part.Outlived && o.Plan != nil {
				for _, name := range part.Arguments() {
					add(plannedArgument(o, name), o.Previous)
				}
			}
		}
	}
	for _, o := range in.Watched {
		// A real next plan says better than the wire what is left to do.
		if call := o.Apply; call != nil && in.Planned == nil {
			for _, name := range diagnose.ArgumentsNotKept(call.ApplyCall) {
				add(argument{o, name, call.Config, call.Planned, call.Result}, o)
			}
		}
	}
	f.NotKept, f.Rewritten = sorted(f.NotKept), sorted(f.Rewritten)
}

// has searches a sorted list.
func has(list []string, text string) bool {
	_, found := slices.BinarySearch(list, text)
	return found && text != ""
}

// sorted also drops what is repeated or empty.
func sorted(texts []string) []string {
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
}
