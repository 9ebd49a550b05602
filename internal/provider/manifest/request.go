package manifest

import (
	"context"
	"slices"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// requestFor returns the body that applies a manifest. previous is the manifest
// applied before and live is the object; both are null for a create.
func requestFor(manifest, previous, live tree.Value, args arguments) tree.Value {
	ref := kube.RefOf(manifest)
	body, previous := manifest.WithoutNulls(), previous.WithoutNulls()
	if isSecret(manifest) {
		body, previous = secretRequest(body, live, args.manager), secretRequest(previous, live, args.manager)
		for _, path := range args.computed {
			if path[0] == "stringData" {
				args.computed = append(slices.Clip(args.computed), append(tree.Path{"data"}, path[1:]...))
			}
		}
	}
	body = withMetadata(drift.Yield(body, previous, live, args.manager, args.computed), "name", tree.NewString(ref.Name))
	if ref.Namespace != "" {
		body = withMetadata(body, "namespace", tree.NewString(ref.Namespace))
	}
	return body
}

func withMetadata(object tree.Value, name string, value tree.Value) tree.Value {
	return object.With("metadata", object.Get("metadata").With(name, value))
}

// onlyIfNew makes an apply fail on an object that exists, even one that appeared
// a moment ago. No object has the store's first revision, and the server
// disregards the version when it creates.
func onlyIfNew(body tree.Value) tree.Value {
	return withMetadata(body, "resourceVersion", tree.NewString("1"))
}

// onlyIfSame makes an apply fail, rather than create the object again, if live
// has been deleted meanwhile. A request that may carry a Secret's live values also
// fails if those have changed.
func onlyIfSame(body, manifest, live tree.Value) tree.Value {
	if isSecret(manifest) && hasMask(manifest) {
		body = withMetadata(body, "resourceVersion", live.Get("metadata", "resourceVersion"))
	}
	return withMetadata(body, "uid", live.Get("metadata", "uid"))
}

// renamedManager returns a merge patch that hands one manager's fields to
// another, or null if there is nothing to hand over. Left with the old name,
// they would conflict with our own changes and outlive their removal.
func renamedManager(live tree.Value, from, to string) tree.Value {
	entries := slices.Clone(live.Get("metadata", "managedFields").Items())
	indexOf := func(manager string) int {
		return slices.IndexFunc(entries, func(entry tree.Value) bool { return drift.IsApplyBy(entry, manager) })
	}
	old := indexOf(from)
	if old < 0 || indexOf(to) >= 0 {
		return tree.Value{}
	}
	entries[old] = entries[old].With("manager", tree.NewString(to))
	patch := withMetadata(tree.Value{}, "managedFields", tree.NewList(entries...))
	return withMetadata(patch, "resourceVersion", live.Get("metadata", "resourceVersion"))
}

// send applies a body, and returns what was sent in the end beside the answer.
// If the server refuses it, the scalars get the types that the schema demands
// and it goes once more: the official provider converts so, and configurations
// rely on it.
func send(ctx context.Context, endpoint kube.Endpoint, body tree.Value, options kube.ApplyOptions) (answer, sent tree.Value, err error) {
	answer, err = endpoint.Apply(ctx, body, options)
	if status := kube.StatusOf(err); status.IsMalformed() || status.IsInvalid() {
		if converted, failed := endpoint.ConvertScalars(ctx, body); failed == nil && !converted.Equal(body) {
			body = converted
			answer, err = endpoint.Apply(ctx, body, options)
		}
	}
	if kube.StatusOf(err).IsMalformed() {
		endpoint.ForgetSchemas()
	}
	if kube.StatusOf(err).IsUnparsable() {
		err = withUnparsablePath(ctx, endpoint, body, options.Manager, err)
	}
	return answer, body, err
}
