package manifest

import (
	"cmp"
	"context"
	"errors"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// reviewDestroy returns the warnings of a plan to destroy.
func (r *resource) reviewDestroy(prior instance) (diags diagnostics) {
	ref := refOf(prior.state)
	if r.handovers.notePlannedDestroy(ref).createPlanned {
		diags = renamed(ref)
	}
	// `terraform destroy` drops the warnings of its refresh.
	if prior.Recreated {
		diags = append(diags, r.warnOfOtherCluster(prior, "another object has that name")...)
		diags = append(diags, warning("Object was deleted and created again", "Somebody has made %s anew since this resource last applied it. "+
			"The destroy deletes the new object only if it matches the manifest and is on the same server.", ref)...)
	}
	return diags
}

func (i instance) showsDrift() bool { return !i.manifest().Equal(i.declared) }

// delete removes the object that the state knows, and waits until it is gone. A
// successor of the same name goes only if a refresh has found that it matches the manifest.
func (r *resource) delete(ctx context.Context, prior instance) diagnostics {
	ref, uid := refOf(prior.state), prior.UID
	ctx, cancel := context.WithTimeout(ctx, argumentsOf(prior.state).timeouts["delete"])
	defer cancel()
	end, ok := r.handovers.beginDelete(ref)
	defer end()
	if !ok {
		return failure("Object is needed by another resource", "%s was not deleted, because another resource of this apply was to create it again "+
			"and has already failed. If only its address has changed, add this block and apply again:\n\n%s", ref, movedBlock)
	}

	err := retry(ctx, retryLimit, func() error {
		endpoint, live, err := r.fetch(ctx, ref)
		if err != nil {
			return err
		}
		// State from the official provider has no UID until it is refreshed.
		uid = cmp.Or(uid, uidOf(live))
		isOtherCluster := prior.Server != "" && prior.Server != endpoint.Server()
		isDifferentSuccessor := prior.Recreated && (prior.showsDrift() || isOtherCluster)
		if uid != uidOf(live) || isDifferentSuccessor || prior.createMetOtherObject(ctx, endpoint, live) {
			return errReplaced
		}
		r.definitions.noteDeleted(live)
		return endpoint.Delete(ctx, live)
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
		return failure("Cannot delete the object", "Deleting %s failed: %s", ref, subjectOf(prior, prior.state).quote(err))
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
			return failure("Cannot read the object", "%s is being deleted, but reading it failed: %s.", ref, kube.NewRedactor(visible(last)).Error(err))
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
