package manifest

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// serverMetadata changes without anybody's intent. The official provider leaves
// it out of `object`, and status too.
var serverMetadata = []string{"creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"}

// visible returns the part of an object, or of a manifest, that `object` shows.
func visible(object tree.Value) tree.Value {
	if isSecret(object) {
		object = withoutCopiedValues(object)
	}
	if metadata := object.Get("metadata"); metadata.Kind() == tree.Object {
		object = object.With("metadata", metadata.Without(serverMetadata...))
	}
	return object.Without("status")
}

// pendingMarker is planned as unknown to make an update of a plan that has no other
// change. It ends as a null.
var pendingMarker = tree.Path{"metadata", "resourceVersion"}

// A view is the paths that `object` keeps, from object_fields. If it is nil, all is kept.
type view []tree.Path

func (r *resource) view() view { return r.connection.Options().ObjectFields }

// narrow drops what the view does not keep.
func (v view) narrow(object tree.Value) tree.Value {
	if v == nil {
		return object
	}
	return object.Only(slices.Concat(v, identityPaths, []tree.Path{pendingMarker}))
}

// of returns what `object` shows of an object or of a manifest.
func (v view) of(object tree.Value) tree.Value { return v.narrow(visible(object)) }

// refreshed returns the live value in the shape of the prior one, so that what
// refers to `object` sees a change only if there is one. The official provider's
// objects need that: they hold a null for each field that is not set, have maps
// and lists, and spell the port 80 as "80".
func refreshed(prior, live tree.Value) tree.Value { return reshape(prior, live, true) }

func reshape(prior, live tree.Value, keepStrings bool) tree.Value {
	switch live.Kind() {
	case tree.Null:
		if isBlank(prior) {
			return prior
		}
		return live
	case tree.Object:
		fields := make(tree.Fields, len(live.Fields()))
		padded := !prior.IsCollection() && hasNullMember(prior)
		for name, field := range prior.Fields() {
			switch {
			case live.Has(name):
			case isBlank(field), padded && isEmpty(field):
				fields[name] = field
			case padded:
				fields[name] = field.AsNull()
			}
		}
		for name, field := range live.Fields() {
			fields[name] = reshape(prior.Get(name), field, keepStrings)
		}
		return prior.WithFields(fields)
	case tree.List:
		items := make([]tree.Value, len(live.Items()))
		for i, item := range live.Items() {
			items[i] = reshape(prior.Item(i), item, keepStrings)
		}
		return prior.WithItems(items)
	default:
		if keepStrings && prior.Kind() == tree.String && prior.Text() == live.Text() {
			return prior
		}
		return live
	}
}

func hasNullMember(object tree.Value) bool {
	for _, field := range object.Fields() {
		if field.IsNull() {
			return true
		}
	}
	return false
}

func isEmpty(value tree.Value) bool {
	return !value.IsScalar() && len(value.Fields())+len(value.Items()) == 0
}

// isBlank reports whether a value is null, or a structure of nothing but nulls.
func isBlank(value tree.Value) bool {
	isFilled := func(member tree.Value) bool { return !isEmpty(member) && !isBlank(member) }
	for _, field := range value.Fields() {
		if isFilled(field) {
			return false
		}
	}
	return value.IsNull() || !value.IsScalar() && !isEmpty(value) && !slices.ContainsFunc(value.Items(), isFilled)
}

// hasContent reports whether a value holds any scalar but "", 0 and false.
func hasContent(value tree.Value) bool {
	for _, field := range value.Fields() {
		if hasContent(field) {
			return true
		}
	}
	isZero := value.Text() == "" || value.Kind() != tree.String && (value.Text() == "0" || value.Text() == "false")
	return !isZero || slices.ContainsFunc(value.Items(), hasContent)
}
