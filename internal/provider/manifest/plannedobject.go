package manifest

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// Terraform fixes the members, the items and the types of a planned value, and
// prints all of a known value as removed if it becomes unknown. So an unknown goes
// as deep as it can while the plan at apply, which knows more, is sure to have the
// same shape.

// unknownObject plans a new object, of which only the name is certain. It lists
// every member that can be foreseen.
func unknownObject(manifest tree.Value) tree.Value {
	if !manifest.Get("apiVersion").IsScalar() || !manifest.Get("kind").IsScalar() {
		return tree.NewUnknown()
	}
	manifest = visible(manifest)
	ref := kube.RefOf(manifest)
	fields := unknownFields(manifest.Names())
	fields["apiVersion"], fields["kind"] = tree.NewString(ref.APIVersion), tree.NewString(ref.Kind)
	if isSecret(manifest) {
		fields["type"] = tree.NewUnknown()
	}
	if declared := manifest.Get("metadata"); declared.Kind() == tree.Object {
		metadata := unknownFields(append(declared.Names(), "annotations", "finalizers", "labels", "ownerReferences"))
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

func unknownFields(names []string) tree.Fields {
	fields := tree.Fields{}
	for _, name := range names {
		fields[name] = tree.NewUnknown()
	}
	return fields
}

// restricted returns the parts of an imported object that a manifest names, to
// stand in for the prior manifest.
func restricted(object, manifest tree.Value, layout drift.Layout) tree.Value {
	switch {
	case object.Kind() == tree.Object && manifest.Kind() == tree.Object:
		fields := tree.Fields{}
		for name, field := range manifest.Fields() {
			if object.Has(name) {
				fields[name] = restricted(object.Get(name), field, layout.Field(name))
			}
		}
		return tree.NewObject(fields)
	case object.Kind() == tree.List && manifest.Kind() == tree.List && layout.HasKnownKeys(manifest.Items()):
		var items []tree.Value
		for i, partner := range layout.Partners(manifest.Items(), object.Items()) {
			if partner != drift.Unpaired {
				items = append(items, restricted(object.Item(partner), manifest.Item(i), layout))
			}
		}
		return tree.NewList(items...)
	default:
		return object
	}
}

// An objectChange is one part of `object`, with the manifest's part before and
// after an update.
type objectChange struct {
	object, before, after tree.Value
	name                  string
	layout                drift.Layout
	// typed says that a Terraform map or list fixes the type here, as in an adopted object.
	typed bool
}

// plan returns the part as unknown where the manifest changes, and as it was
// elsewhere, so that a cluster IP stays known.
func (c objectChange) plan() tree.Value {
	kind := c.object.Kind()
	switch {
	case c.before.Equal(c.after):
		return c.object
	case c.after.IsNull() && c.before.Kind() == kind && (kind == tree.Object && c.isMap() || kind == tree.List && c.layout.IsKeyed()):
		return c.planOthersOnly()
	case c.after.Kind() != kind, c.object.IsScalar(), c.object.IsNull(), c.before.Kind() != kind && !c.before.IsNull():
		return unknownInPlaceOf(c.object, c.typed)
	}
	inside := c
	inside.typed = c.typed || c.object.IsCollection()
	planParts := inside.planItems
	if kind == tree.Object {
		planParts = inside.planMembers
	}
	planned, ok := planParts()
	// If an unknown value costs a collection its type, the plan at apply might keep that.
	if !ok || c.object.IsCollection() && !planned.IsCollection() && !c.after.IsWhollyKnown() {
		return unknownInPlaceOf(c.object, c.typed)
	}
	return planned
}

// planOthersOnly plans a map or a keyed list that leaves the manifest. What others have put into it stays.
func (c objectChange) planOthersOnly() tree.Value {
	c.after = tree.NewObject(nil)
	if c.object.Kind() == tree.List {
		c.after = tree.NewList()
	}
	if rest := c.plan(); !isEmpty(rest) {
		return rest
	}
	return unknownInPlaceOf(c.object, c.typed)
}

func unknownInPlaceOf(value tree.Value, typed bool) tree.Value {
	if typed {
		return value.AsUnknown()
	}
	return tree.NewUnknown()
}

func (c objectChange) planMembers() (tree.Value, bool) {
	fields := maps.Clone(c.object.Fields())
	for name, field := range c.before.Fields() {
		switch {
		case c.after.Has(name), field.IsNull(), !c.object.Has(name):
		case c.isMap():
			delete(fields, name)
		default: // it may fall back on a default
			fields[name] = c.member(name).plan()
		}
	}
	for name, field := range c.after.Fields() {
		switch {
		case c.before.Has(name) && c.before.Get(name).Equal(field):
		case c.before.Has(name) && !c.object.Has(name) && !field.IsWhollyKnown():
			// Whether the object gains this member depends on the unknown value.
			return tree.Value{}, false
		case !c.object.Has(name):
			fields[name] = c.object.NullMember().AsUnknown()
		default:
			fields[name] = c.member(name).plan()
		}
	}
	return c.object.WithFields(fields), true
}

func (c objectChange) member(name string) objectChange {
	return objectChange{c.object.Get(name), c.before.Get(name), c.after.Get(name), name, c.layout.Field(name), c.typed}
}

// isMap guesses whether a removed member is simply gone, and must not stay behind
// as a null. Without a schema, only Kubernetes' naming conventions tell.
func (c objectChange) isMap() bool {
	endsWith := func(suffix string) bool { return strings.HasSuffix(strings.ToLower(c.name), suffix) }
	return c.object.IsCollection() || slices.ContainsFunc([]string{"labels", "annotations", "selector"}, endsWith) ||
		slices.Contains([]string{"data", "binaryData", "limits", "requests"}, c.name)
}

// withUnknownAt makes one path of a planned object unknown. If mayGrow is false,
// a missing member makes its parent unknown instead.
func withUnknownAt(object tree.Value, path tree.Path, typed, mayGrow bool) tree.Value {
	if object.Kind() == tree.Unknown {
		return object
	}
	if len(path) == 0 {
		return unknownInPlaceOf(object, typed)
	}
	switch step := path[:1]; {
	case object.Has(path[0]), !object.At(step).IsNull():
		return object.WithAt(step, withUnknownAt(object.At(step), path[1:], typed || object.IsCollection(), mayGrow))
	case object.Kind() == tree.Object && mayGrow:
		return object.With(path[0], object.NullMember().AsUnknown())
	default:
		return unknownInPlaceOf(object, typed)
	}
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
	case planned.Kind() == tree.List:
		return fulfilledItems(planned, prior, answer, layout)
	}
	fields := tree.Fields{}
	for name, field := range planned.Fields() {
		fields[name] = fulfilled(field, prior.Get(name), answer.Get(name), layout.Field(name))
	}
	return planned.WithFields(fields)
}
