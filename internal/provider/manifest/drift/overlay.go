package drift

import (
	"maps"
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// A Result is how a live object differs from a manifest.
type Result struct {
	// Manifest has each value that has drifted replaced by the live one, so that
	// Terraform shows an ordinary diff against the configuration. All else keeps its
	// spelling and its type. A value that was removed becomes null, which
	// ignore_changes can still address.
	Manifest tree.Value
	// Reordered are the keyed lists whose items have changed places.
	Reordered []tree.Path
}

// IsClean reports whether nothing has drifted from the declared manifest.
func (r Result) IsClean(declared tree.Value) bool {
	return len(r.Reordered) == 0 && r.Manifest.Equal(declared)
}

// Overlay compares a live object with the baseline of a manifest.
func (b Baseline) Overlay(manifest, live tree.Value, options Options) Result {
	// An empty list tells nothing of its keys; a later writer's entry does.
	root := rootOf(live, LayoutOf(live).Merged(b.Layout), options)
	var result Result
	root.rewrite, root.reordered, root.lacksExtra = b.Rewrites, &result.Reordered, !b.Verified
	result.Manifest, _ = root.overlay(manifest, live)
	return result
}

func (p place) overlay(declared, live tree.Value) (tree.Value, bool) {
	switch rewritten := p.rewrite.Value; {
	case declared.IsNull(), p.isIgnored():
		return declared, false
	case live.IsNull() && (p.rewrite.Absent || p.OtherVersion):
		return declared, false
	case !rewritten.IsNull() && rewritten.Equal(live):
		return declared, false
	case rewritten.IsNull() && !declared.IsScalar() && canHold(live, declared.Kind()):
		return p.entering(declared).overlayContainer(declared, live)
	case declared.Equal(live):
		return declared, false
	case live.IsNull():
		return declared.AsNull(), true
	default:
		return live, true
	}
}

func (p place) overlayContainer(declared, live tree.Value) (shown tree.Value, drifted bool) {
	switch {
	case declared.Kind() == tree.Object:
		shown, drifted = p.overlayObject(declared, live)
	case declared.Equal(live):
		return declared, false
	case p.layout.IsKeyed():
		shown, drifted = p.overlayKeyed(declared, live)
	default:
		shown, drifted = p.overlayAtomic(declared, live)
	}
	// An empty value that the server keeps, such as emptyDir, means something.
	if !drifted && live.IsNull() && !p.ignoresBelow() {
		return declared.AsNull(), true
	}
	return shown, drifted
}

func (p place) overlayObject(declared, live tree.Value) (tree.Value, bool) {
	changed := tree.Fields{}
	for name, field := range declared.Fields() {
		shown, drifted := p.field(name).overlay(field, live.Get(name))
		if drifted && p.inCollection {
			shown = keepingType(shown, field)
		}
		if drifted {
			changed[name] = shown
		}
	}
	for name, extra := range p.extraMembers(declared, live) {
		shown := unexplained(extra, p.rewrite.Extra[name])
		switch {
		case shown.IsNull():
		case declared.IsCollection():
			changed[name] = keepingType(shown, declared.NullMember())
		case p.inCollection && declared.Has(name):
			changed[name] = keepingType(shown, declared.Get(name))
		default:
			changed[name] = shown
		}
	}
	if len(changed) == 0 {
		return declared, false
	}
	fields := tree.Fields{}
	maps.Copy(fields, declared.Fields())
	maps.Copy(fields, changed)
	return declared.WithFields(fields), true
}

// unexplained returns the part of a live value that the answer did not have, or null.
func unexplained(live, answered tree.Value) tree.Value {
	if live.Equal(answered) {
		return tree.Value{}
	}
	if live.Kind() != tree.Object || answered.Kind() != tree.Object {
		return live
	}
	fields := tree.Fields{}
	for name, field := range live.Fields() {
		if rest := unexplained(field, answered.Get(name)); !rest.IsNull() {
			fields[name] = rest
		}
	}
	if len(fields) == 0 {
		return live // it has lost a member
	}
	return tree.NewObject(fields)
}

// keepingType returns a drifted value in the declared one's type, or null if the
// drift cannot show in that type. Terraform crashes when ignore_changes puts a
// value of another type into a collection.
func keepingType(shown, declared tree.Value) tree.Value {
	if converted, ok := shown.InTypeOf(declared); ok && !converted.Equal(declared) {
		return converted
	}
	return declared.AsNull()
}

// Narrowed returns the drift that another result shows too, so that what either
// of two answers explains does not count. If both show drift and have none in
// common, r stands: one update too many is better than drift that is hidden.
func (r Result) Narrowed(other Result, declared tree.Value) Result {
	if other.IsClean(declared) {
		return other
	}
	both := Result{Manifest: CommonDrift(declared, r.Manifest, other.Manifest)}
	for _, path := range r.Reordered {
		if slices.ContainsFunc(other.Reordered, func(candidate tree.Path) bool { return slices.Equal(candidate, path) }) {
			both.Reordered = append(both.Reordered, path)
		}
	}
	if both.IsClean(declared) {
		return r
	}
	return both
}

// CommonDrift returns the declared value with the changes that both a and b have made to it.
func CommonDrift(declared, a, b tree.Value) tree.Value {
	switch {
	case a.Equal(declared), b.Equal(declared):
		return declared
	case a.Equal(b), a.Kind() != declared.Kind(), b.Kind() != declared.Kind():
		return a
	case declared.Kind() == tree.Object:
		fields := tree.Fields{}
		for name, field := range a.Fields() {
			if declared.Has(name) || b.Has(name) {
				fields[name] = CommonDrift(declared.Get(name), field, b.Get(name))
			}
		}
		return declared.WithFields(fields)
	case declared.Kind() == tree.List && len(a.Items()) == len(declared.Items()) && len(b.Items()) == len(declared.Items()):
		items := make([]tree.Value, len(a.Items()))
		for i, item := range a.Items() {
			items[i] = CommonDrift(declared.Item(i), item, b.Item(i))
		}
		return declared.WithItems(items)
	default:
		return a
	}
}
