package manifest

import (
	"context"
	"slices"

	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// needsWrite reports whether an update concerns the server at all.
func needsWrite(prior instance, planned tree.Value) bool {
	if planned.Get("manifest").IsNull() {
		return false
	}
	return prior.isPending(argumentsOf(planned)) || !prior.manifest().Equal(planned.Get("manifest")) ||
		!prior.state.Get("computed_fields").Equal(planned.Get("computed_fields")) ||
		argumentsOf(prior.state).manager != argumentsOf(planned).manager
}

// update changes an object in place. A failure keeps the prior state, so that
// the next plan shows the change again.
func (r *resource) update(ctx context.Context, prior instance, planned tree.Value) (instance, diagnostics) {
	w := r.newWrite(planned)
	ctx, cancel := context.WithTimeout(ctx, w.args.timeouts["update"])
	defer cancel()
	if !needsWrite(prior, planned) {
		return r.updateArguments(ctx, prior, planned)
	}
	var latest tree.Value
	var diags diagnostics
	if err := retry(ctx, r.writeRetryLimit(w.ref), func() error { return w.tryToUpdate(ctx, prior, planned) }); err != nil {
		diags = writeFailure(subjectOf(prior, planned), err)
	} else {
		latest, diags = await(ctx, w.endpoint, w.answer, w.args.wait, "update")
	}
	switch {
	case diags == nil:
		warnings := append(changedSincePlan.about(w.ref, w.spared), notRemoved(prior, w.manifest, w.answer, w.args.manager)...)
		return w.applied(prior, planned, latest), warnings
	case w.mayHaveWritten:
		return afterFailedUpdate(prior, w.manifest), diags
	default:
		return instance{}, diags
	}
}

// afterFailedUpdate returns the prior instance, marked so that the next plan is an
// update whatever the configuration then says: the server may hold either version.
func afterFailedUpdate(prior instance, attempted tree.Value) instance {
	prior.UpdateFailed, prior.Recreated = true, false
	if isSecret(prior.manifest()) {
		prior.state = prior.state.With("manifest", maskOutgoing(prior.manifest(), attempted))
	}
	return prior
}

// updateArguments takes a change of timeouts or of waiting, which needs no write.
func (r *resource) updateArguments(ctx context.Context, prior instance, planned tree.Value) (instance, diagnostics) {
	shown := prior.state.Get("object")
	if wait := argumentsOf(planned).wait; !wait.isEmpty() {
		endpoint, live, err := r.fetch(ctx, refOf(planned))
		if err != nil {
			return instance{}, readFailure(subjectOf(prior, planned), err)
		}
		latest, diags := await(ctx, endpoint, live, wait, "update")
		if diags != nil {
			return instance{}, diags
		}
		shown = r.view().of(latest)
	}
	prior.state = planned.With("object", fulfilled(planned.Get("object"), prior.state.Get("object"), shown, prior.layout()))
	return prior, nil
}

func (w *write) tryToUpdate(ctx context.Context, prior instance, planned tree.Value) (err error) {
	if w.endpoint, err = w.locate(ctx, w.ref); err != nil {
		return err
	}
	live, err := w.endpoint.Get(ctx)
	if err != nil {
		return err
	}
	if prior.UID != "" && prior.UID != uidOf(live) {
		return errReplaced
	}
	// An earlier attempt whose reply was lost must not be taken for somebody else's change.
	if !w.mayHaveWritten || !w.hasLanded(ctx, live) {
		endpoint, asRefreshed := w.endpoint, live
		if was := refOf(prior.state); was.APIVersion != w.ref.APIVersion {
			// If the object changes between the two reads, the write's precondition fails.
			if endpoint, asRefreshed, err = w.fetch(ctx, was); err != nil {
				return err
			}
		}
		w.revision = prior.revise(ctx, endpoint, planned, asRefreshed)
	}
	if w.outdated != nil {
		return w.outdated
	}
	// An import has no manager of ours to hand over from.
	if !prior.manifest().IsNull() {
		if live, err = w.merge(ctx, live, renamedManager(live, argumentsOf(prior.state).manager, w.args.manager)); err != nil {
			return err
		}
	}
	body := requestFor(w.manifest, prior.declared, live, w.args)
	sent, err := w.apply(ctx, onlyIfSame(body, live))
	if err == nil && drift.LostEmptyValue(body, live, w.answer) {
		sent, err = w.apply(ctx, onlyIfSame(body, w.answer))
	}
	if err != nil {
		return classify(ctx, w.endpoint, sent, err)
	}
	if isSecret(w.manifest) {
		w.answer, err = w.merge(ctx, w.answer, orphanedKeys(prior.declared, w.manifest, w.answer, w.args.manager))
	}
	return err
}

// hasLanded reports whether the object has the manifest's values. It may lack the empty maps
// and lists, which take a second request.
func (w *write) hasLanded(ctx context.Context, live tree.Value) bool {
	found := inspection{w.endpoint, w.manifest, live, w.args}.run(ctx, recordedAnswer{})
	edits := tree.Edits(w.manifest, found.Manifest)
	return len(found.Reordered) == 0 && !slices.ContainsFunc(edits, func(edit tree.Edit) bool {
		wanted := w.manifest.At(edit.Path)
		return !edit.Value.IsNull() || wanted.IsScalar() || hasContent(wanted)
	})
}

// merge sends a patch, unless that is null, and returns the object as it then is.
func (w *write) merge(ctx context.Context, object, patch tree.Value) (tree.Value, error) {
	if patch.IsNull() {
		return object, nil
	}
	object, err := w.endpoint.Merge(ctx, patch, w.args.manager)
	w.noteAttempt(err)
	return object, err
}
