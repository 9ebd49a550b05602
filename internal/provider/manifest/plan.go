package manifest

import (
	"slices"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// identityPaths are the parts of a manifest that name its object.
var identityPaths = []tree.Path{{"apiVersion"}, {"kind"}, {"metadata", "namespace"}, {"metadata", "name"}}

// A change is what Plan decides.
type change struct {
	state tree.Value
	// replacedBy are the paths of the manifest that make it another object.
	replacedBy []tree.Path
}

// ref returns the planned object's name, or an empty one while part is unknown.
func (c change) ref() kube.Ref {
	manifest := c.state.Get("manifest")
	if slices.ContainsFunc(identityPaths, func(path tree.Path) bool { return !manifest.At(path).IsWhollyKnown() }) {
		return kube.Ref{}
	}
	return refOf(c.state)
}

// plan decides a create or an update, from the configuration and the prior state
// alone. Terraform plans again during apply, when more is known, and nothing
// that the first plan knew may differ then.
func plan(prior instance, proposed tree.Value, v view) change {
	manifest, object := proposed.Get("manifest"), prior.state.Get("object")
	var replacedBy []tree.Path
	if !prior.state.IsNull() && !manifest.IsNull() {
		replacedBy = renamingPaths(refOf(prior.state), manifest)
	}
	switch {
	case prior.state.IsNull(), len(replacedBy) > 0:
		object = withAwaited(v.narrow(unknownObject(manifest)), proposed, v, true)
	case manifest.IsNull(): // an import, with all of manifest under ignore_changes
	case prior.isPending(argumentsOf(proposed)) || !proposed.With("object", object).Equal(prior.state):
		// With nothing unknown, the plan at apply cannot turn out to be empty.
		object = withAwaited(updatedObject(prior, proposed, v), proposed, v, proposed.IsWhollyKnown())
	}
	return change{proposed.With("object", object), replacedBy}
}

// isPending reports whether the object needs an apply even if the manifest has no diff.
func (i instance) isPending(args arguments) bool {
	return i.UpdateFailed || len(i.reorderedLists(args.computed)) > 0
}

func updatedObject(prior instance, proposed tree.Value, v view) tree.Value {
	manifest, object, args := proposed.Get("manifest"), prior.state.Get("object"), argumentsOf(proposed)
	mayOverwrite := len(prior.Unshown)+len(prior.Reordered) > 0
	if !manifest.Get("apiVersion").IsScalar() || mayOverwrite && !proposed.Get("computed_fields").IsWhollyKnown() {
		return tree.NewUnknown()
	}
	before := prior.lastSeen(args.computed)
	// The lists are planned in the manifest's order, once they are seen to change. Inner ones go first.
	for _, path := range slices.Backward(prior.reorderedLists(args.computed)) {
		reversed := slices.Clone(before.At(path).Items())
		slices.Reverse(reversed)
		before = before.WithAt(path, tree.NewList(reversed...))
	}
	if prior.manifest().IsNull() {
		before = restricted(object, manifest, prior.layout())
	}
	planned := objectChange{object: object, before: v.of(before), after: v.of(manifest), layout: prior.layout()}.plan()
	if planned.Kind() == tree.Unknown {
		return planned
	}
	if planned.Get("apiVersion").Kind() == tree.Unknown {
		planned = planned.With("apiVersion", tree.NewString(manifest.Get("apiVersion").Text()))
	}
	// No diff of the manifest shows these, so `object` does, where the server has no other spelling to choose.
	for _, edit := range prior.unshownEdits(args.computed) {
		wanted := manifest.At(edit.Path)
		isNumber := wanted.Kind() == tree.Number && edit.Value.Kind() == tree.Number && object.At(edit.Path).Equal(edit.Value)
		if isNumber && wanted.Int() != 0 && planned.At(edit.Path).Kind() == tree.Unknown && planned.At(edit.Path[:len(edit.Path)-1]).Kind() == tree.Object {
			planned = planned.WithAt(edit.Path, wanted)
		}
	}
	// A mask is stored as a null, so its change to a null has no diff.
	mayBeNull := func(path tree.Path) bool { return !manifest.At(path).IsScalar() }
	switch {
	case prior.isPending(args):
		planned = withUnknownAt(planned, pendingMarker, false, true)
	case slices.ContainsFunc(maskedPaths(prior.manifest()), mayBeNull):
		planned = withUnknownAt(planned, pendingMarker, false, proposed.IsWhollyKnown())
	}
	return planned
}

// withAwaited makes the fields that are waited for unknown, so that `object` can
// have them as the wait found them.
func withAwaited(object, proposed tree.Value, v view, mayGrow bool) tree.Value {
	wait := proposed.Get("wait")
	if wait.Kind() == tree.Unknown || wait.Item(0).Get("fields").Kind() == tree.Unknown || proposed.Get("wait_for", "fields").Kind() == tree.Unknown {
		return tree.NewUnknown()
	}
	identity := object.Only(identityPaths)
	for _, field := range argumentsOf(proposed).wait.fields {
		inObject := !v.of(identity.WithAt(field.path, tree.NewBool(true))).At(field.path).IsNull()
		holdsName := field.path.LeadsToAny(identityPaths)
		if inObject && !holdsName {
			object = withUnknownAt(object, field.path, false, mayGrow)
		}
	}
	return object
}

// renamingPaths returns the parts of a manifest that name another object than
// before. An unknown name counts, as it does on any resource. A manifest or a
// metadata that is unknown as a whole does not: a template with one unknown
// input gives that, and deleting the object for it would lose data.
func renamingPaths(was kube.Ref, manifest tree.Value) []tree.Path {
	if manifest.Kind() == tree.Unknown {
		return nil
	}
	now := kube.RefOf(manifest)
	var paths []tree.Path
	if manifest.Get("apiVersion").Kind() != tree.Unknown && now.Group() != was.Group() {
		paths = append(paths, tree.Path{"apiVersion"})
	}
	if now.Kind != was.Kind {
		paths = append(paths, tree.Path{"kind"})
	}
	if metadata := manifest.Get("metadata"); metadata.Kind() != tree.Unknown {
		// A cluster-scoped object has no namespace that could change.
		if now.Namespace != was.Namespace && was.Namespace != "" {
			paths = append(paths, tree.Path{"metadata", "namespace"})
		}
		if now.Name != was.Name {
			paths = append(paths, tree.Path{"metadata", "name"})
		}
	}
	return paths
}
