package manifest

import (
	"maps"
	"slices"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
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
func plan(prior instance, proposed tree.Value) change {
	manifest, object := proposed.Get("manifest"), prior.state.Get("object")
	if prior.state.IsNull() {
		return change{state: proposed.With("object", unknownObject(manifest, tree.Value{}))}
	}
	if manifest.IsNull() { // an import, with all of manifest under ignore_changes
		return change{state: proposed.With("object", object)}
	}
	was := refOf(prior.state)
	if paths := renamingPaths(was, manifest); len(paths) > 0 {
		return change{proposed.With("object", unknownObject(manifest, tree.Value{})), paths}
	}
	if prior.UpdateFailed || manifest.Get("apiVersion").Text() != was.APIVersion {
		return change{state: proposed.With("object", unknownObject(manifest, object))}
	}
	before := visible(prior.manifest())
	if prior.manifest().IsNull() {
		before = restricted(object, manifest)
	}
	var layout drift.Layout
	if prior.Baseline != nil {
		layout = prior.Baseline.Layout
	}
	return change{state: proposed.With("object", changedObject(object, before, visible(manifest), layout))}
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

// unknownObject plans an object of which only the name is certain. Terraform
// fixes an object's members at plan, so it lists all that can be foreseen.
func unknownObject(manifest, prior tree.Value) tree.Value {
	if !manifest.Get("apiVersion").IsScalar() || !manifest.Get("kind").IsScalar() {
		return tree.NewUnknown()
	}
	manifest = visible(manifest)
	ref := kube.RefOf(manifest)
	fields := unknownFields(manifest.Names(), prior.Names())
	fields["apiVersion"], fields["kind"] = tree.NewString(ref.APIVersion), tree.NewString(ref.Kind)
	if isSecret(manifest) {
		fields["type"] = tree.NewUnknown()
	}
	if declared := manifest.Get("metadata"); declared.Kind() == tree.Object {
		metadata := unknownFields(declared.Names(), prior.Get("metadata").Names(), []string{"annotations", "finalizers", "labels", "ownerReferences"})
		for _, name := range []string{"name", "namespace"} {
			switch part := declared.Get(name); {
			case part.Kind() == tree.Unknown:
			case part.Text() == "":
				metadata[name] = tree.Value{}
			default:
				metadata[name] = tree.NewString(part.Text())
			}
		}
		fields["metadata"] = tree.NewObject(metadata)
	}
	return tree.NewObject(fields)
}

func unknownFields(names ...[]string) tree.Fields {
	fields := tree.Fields{}
	for _, name := range slices.Concat(names...) {
		fields[name] = tree.NewUnknown()
	}
	return fields
}

// restricted returns the members of an imported object that a manifest names,
// to stand in for the prior manifest.
func restricted(object, manifest tree.Value) tree.Value {
	if object.Kind() != tree.Object || manifest.Kind() != tree.Object {
		return object
	}
	fields := tree.Fields{}
	for name, field := range manifest.Fields() {
		if object.Has(name) {
			fields[name] = restricted(object.Get(name), field)
		}
	}
	return tree.NewObject(fields)
}

// changedObject plans an update's object: unknown where the manifest goes from
// before to after, and as it was elsewhere, so that a cluster IP stays known.
func changedObject(object, before, after tree.Value, layout drift.Layout) tree.Value {
	switch kind := object.Kind(); {
	case before.Equal(after):
		return object
	case before.Kind() != kind || after.Kind() != kind || object.IsCollection() && !object.IsStringMap():
		return tree.NewUnknown()
	case kind == tree.Object:
		return changedFields(object, before, after, layout)
	case kind == tree.List && layout.SameKeys(before.Items(), after.Items()):
		return changedItems(object, before, after, layout)
	default:
		return tree.NewUnknown()
	}
}

func changedFields(object, before, after tree.Value, layout drift.Layout) tree.Value {
	fields := maps.Clone(object.Fields())
	for name, field := range before.Fields() {
		if after.Has(name) || field.IsNull() {
			continue
		}
		// A field may fall back on a default, but a label is simply gone, and must
		// not stay behind as a null.
		if object.IsStringMap() || holdsOnlyStrings(object) {
			return tree.NewUnknown()
		}
		fields[name] = tree.NewUnknown()
	}
	for name, field := range after.Fields() {
		switch {
		case before.Has(name) && before.Get(name).Equal(field):
		case before.Has(name) && !object.Has(name) && !field.IsWhollyKnown():
			// Whether the object gains this member depends on the unknown value.
			return tree.NewUnknown()
		case object.IsStringMap():
			fields[name] = tree.NewUnknownString()
		case !object.Has(name):
			fields[name] = tree.NewUnknown()
		default:
			fields[name] = changedObject(object.Get(name), before.Get(name), field, layout.Field(name))
		}
	}
	return object.WithFields(fields)
}

func holdsOnlyStrings(object tree.Value) bool {
	for _, field := range object.Fields() {
		if field.Kind() != tree.String {
			return false
		}
	}
	return true
}

func changedItems(object, before, after tree.Value, layout drift.Layout) tree.Value {
	items := slices.Clone(object.Items())
	for i, partner := range layout.Partners(before.Items(), items) {
		switch {
		case before.Item(i).Equal(after.Item(i)):
		case partner < 0:
			return tree.NewUnknown()
		default:
			items[partner] = changedObject(items[partner], before.Item(i), after.Item(i), layout)
		}
	}
	return tree.NewList(items...)
}

// fulfilled returns the planned object with its unknown parts taken from the
// server's answer. The known parts are promises: a side effect on one of them
// shows at the next refresh.
func fulfilled(planned, prior, answer tree.Value, layout drift.Layout) tree.Value {
	switch {
	case planned.Kind() == tree.Unknown:
		return planned.Resolve(reshape(prior, answer, false))
	case planned.IsWhollyKnown():
		return planned
	case planned.Kind() == tree.Object:
		fields := tree.Fields{}
		for name, field := range planned.Fields() {
			fields[name] = fulfilled(field, prior.Get(name), answer.Get(name), layout.Field(name))
		}
		return planned.WithFields(fields)
	default:
		// The planned items stand where the prior ones did, and those have their keys.
		partners := layout.Partners(prior.Items(), answer.Items())
		items := slices.Clone(planned.Items())
		for i := range items {
			partner := i
			if i < len(partners) {
				partner = partners[i]
			}
			items[i] = fulfilled(items[i], prior.Item(i), answer.Item(partner), layout)
		}
		return tree.NewList(items...)
	}
}
