package manifest

import (
	"cmp"
	"context"
	"errors"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// delete removes the object that the state knows, never a successor of the same
// name, and waits until it is gone.
func (r *resource) delete(ctx context.Context, prior instance) diagnostics {
	ref, uid := refOf(prior.state), prior.UID
	ctx, cancel := context.WithTimeout(ctx, argumentsOf(prior.state).timeouts["delete"])
	defer cancel()

	err := retry(ctx, retryLimit, func() error {
		endpoint, live, err := r.fetch(ctx, ref)
		if err != nil {
			return err
		}
		// State from the official provider has no UID until it is refreshed.
		if uid = cmp.Or(uid, uidOf(live)); uid != uidOf(live) {
			return errReplaced
		}
		r.definitions.noteDeleted(live)
		return endpoint.Delete(ctx, uid)
	})
	switch {
	case errors.Is(err, kube.ErrGone), errors.Is(err, kube.ErrNotServed) && r.definitions.deletedKindOf(ref):
		return nil
	case errors.Is(err, errReplaced):
		return warning("Another object has taken the name",
			"The %s that this resource managed is gone. The one that has its name now was left alone.", ref)
	case errors.Is(err, kube.ErrNotServed):
		return failure("Kind is no longer served", "%s", noSuchKind(ref))
	case err != nil:
		return failure("Cannot delete the object", "Deleting %s failed: %s", ref, quote(ref, err))
	}
	return r.awaitRemoval(ctx, ref, uid)
}

func (r *resource) awaitRemoval(ctx context.Context, ref kube.Ref, uid string) diagnostics {
	var pause kube.Backoff
	var last tree.Value
	for {
		switch _, live, err := r.fetch(ctx, ref); {
		// A definition goes only after its objects have.
		case errors.Is(err, kube.ErrGone), errors.Is(err, kube.ErrNotServed), err == nil && uidOf(live) != uid:
			return nil
		case err == nil:
			last = live
		case retryLimit(err) == 0 && ctx.Err() == nil:
			return failure("Cannot read the object", "%s is being deleted, but reading it failed: %s.", ref, err)
		}
		if !pause.Wait(ctx, 0) {
			return failure("Object is still being deleted", "%s was still there when %s.%s It stays in the state: "+
				"destroy again once it has gone, or raise timeouts.delete.", ref, whyEnded(ctx), describeFinalizers(last))
		}
	}
}

func describeFinalizers(object tree.Value) string {
	if finalizers := object.Get("metadata", "finalizers"); len(finalizers.Items()) > 0 {
		return " It waits for the finalizers " + finalizers.String() + "."
	}
	return ""
}

func whyEnded(ctx context.Context) string {
	if errors.Is(ctx.Err(), context.Canceled) {
		return "the run was interrupted"
	}
	return "the timeout ran out"
}
