package manifest

import (
	"context"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// requestFor returns the body that applies a manifest. previous is the manifest
// applied before and live is the object; both are null for a create.
func requestFor(manifest, previous, live tree.Value, args arguments) tree.Value {
	ref := kube.RefOf(manifest)
	body, previous := manifest.Without("status").WithoutNulls(), previous.WithoutNulls()
	if isSecret(manifest) {
		body, previous = secretRequest(body, live, args.manager), secretRequest(previous, live, args.manager)
		args.computed = inBothSections(args.computed)
		if body.Get("data").IsNull() {
			body = body.With("data", tree.NewObject(nil)) // Yield keeps computed keys only in a map that is there
		}
	}
	body = withMetadata(drift.Yield(body, previous, live, args.manager, args.computed), "name", tree.NewString(ref.Name))
	if isSecret(manifest) && isEmpty(body.Get("data")) {
		body = body.Without("data")
	}
	if ref.Namespace != "" {
		body = withMetadata(body, "namespace", tree.NewString(ref.Namespace))
	}
	return body
}

func withMetadata(object tree.Value, name string, value tree.Value) tree.Value {
	return object.With("metadata", object.Get("metadata").With(name, value))
}

// onlyIfNew makes an apply fail on an object that exists, even one that appeared
// a moment ago. No object has the store's first revision, and most servers
// disregard the version when they create.
func onlyIfNew(body tree.Value) tree.Value {
	return withMetadata(body, "resourceVersion", tree.NewString("1"))
}

// onlyIfSame makes an apply fail if the object has changed since live was read, or has been deleted.
func onlyIfSame(body, live tree.Value) tree.Value {
	body = withMetadata(body, "resourceVersion", live.Get("metadata", "resourceVersion"))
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
	answer, err = applyEmptying(ctx, endpoint, body, options)
	if status := kube.StatusOf(err); status.IsMalformed() || status.IsInvalid() {
		if converted, failed := endpoint.ConvertScalars(ctx, body); failed == nil && !converted.Equal(body) {
			body = converted
			answer, err = applyEmptying(ctx, endpoint, body, options)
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

// applyEmptying is Endpoint.Apply for a body that may empty a map or a list. The
// server turns one that loses its last member into a null, which a custom resource's
// schema then refuses. So such a value is first removed, and then sent again.
func applyEmptying(ctx context.Context, endpoint kube.Endpoint, body tree.Value, options kube.ApplyOptions) (tree.Value, error) {
	for sent := body; ; {
		answer, err := endpoint.Apply(ctx, sent, options)
		fewer := withoutNulled(sent, kube.StatusOf(err))
		switch {
		case err != nil && !fewer.Equal(sent):
			sent = fewer // which may empty the object around it
		case err != nil, options.DryRun, sent.Equal(body):
			return answer, err
		default:
			completed, err := endpoint.Apply(ctx, onlyIfSame(body, answer), options)
			if err != nil {
				return answer, partialWriteError{err}
			}
			return completed, nil
		}
	}
}

// A partialWriteError is the failure of a write's second request, after the first has changed the object.
type partialWriteError struct{ error }

func (e partialWriteError) Unwrap() error { return e.error }

// withoutNulled returns a body less the empty values that the server refused as nulls.
func withoutNulled(body tree.Value, refusal *kube.StatusError) tree.Value {
	for _, cause := range refusal.Details.Causes {
		path, err := tree.ParsePath(cause.Field)
		becameNull := cause.Reason == "FieldValueTypeInvalid" && strings.HasSuffix(cause.Message, `"null"`)
		if err == nil && becameNull && !body.At(path).IsNull() && isEmpty(body.At(path)) {
			body = body.WithAt(path, tree.Value{}).WithoutNulls()
		}
	}
	return body
}
