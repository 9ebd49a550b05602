package manifest

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// read refreshes an instance. That takes one GET, unless something looks like drift.
func (r *resource) read(ctx context.Context, prior instance) (instance, diagnostics) {
	ref := refOf(prior.state)
	endpoint, live, err := r.fetch(ctx, ref)
	switch {
	case errors.Is(err, kube.ErrGone):
		// The official provider does not record its server, and its versions disagree on what overrides what.
		if variables := r.connection.OverriddenVariables(); prior.Server == "" && len(variables) > 0 {
			return prior, failure("Object may be in another cluster", "%s does not exist where the provider's "+
				"arguments lead, but hashicorp/kubernetes 2.x would have followed %s. "+
				"Make the arguments and the environment agree for one apply.", ref, strings.Join(variables, " and "))
		}
		return instance{}, r.warnOfOtherCluster(prior, "it does not exist")
	case errors.Is(err, kube.ErrUnknownConnection):
		return prior, warning("Not refreshed", "%s was not checked for drift, because %s.", ref, err)
	case errors.Is(err, kube.ErrNotServed):
		return prior, append(warning("Kind is no longer served", "%s", noSuchKind(ref)), r.warnOfOtherCluster(prior, "its kind is not served")...)
	case err != nil:
		return prior, readFailure(subjectOf(prior, prior.state), err)
	case prior.createMetOtherObject(ctx, endpoint, live):
		return instance{}, warning("Object was not created by this resource",
			"The reply to the create of %s was lost, and the object of that name does not match the manifest. It is left alone, and leaves the state.", ref)
	}

	fresh, v := prior, r.view()
	fresh.UID, fresh.Generation, fresh.CreateUnconfirmed = uidOf(live), generationOf(live), false
	recreated := prior.UID != "" && prior.UID != fresh.UID
	fresh.Recreated = prior.Recreated || recreated
	var diags diagnostics
	if fresh.Recreated {
		diags = r.warnOfOtherCluster(prior, "another object has that name")
	} else {
		// The same object shows that this is the same cluster, whatever its address.
		fresh.Server = endpoint.Server()
	}
	if recreated && diags == nil {
		diags = warning("Object was deleted and created again", "Somebody has made %s anew since the last refresh, or restored it from a backup. "+
			"The plan compares the new object with the manifest, and an update would take it over.", ref)
	}
	if endpoint.APIVersion != ref.APIVersion {
		diags = append(diags, warning("API version is no longer served", "%s was read as %s, because the cluster no longer serves %s. "+
			"Change manifest.apiVersion; the object stays.", ref, endpoint.APIVersion, ref.APIVersion)...)
	}
	if !live.Get("metadata", "deletionTimestamp").IsNull() {
		diags = append(diags, warning("Object is being deleted", "%s still exists, but its deletion has begun.%s "+
			"Once it has gone, a plan creates it again, if it is still configured.", ref, describeFinalizers(live))...)
	}
	fresh.state = prior.state.With("object", refreshed(v.narrow(prior.state.Get("object")), v.of(live).Without(prior.Unplanned...)))
	if prior.declared.IsNull() {
		fresh.Baseline, fresh.Imported = &drift.Baseline{Layout: drift.LayoutOf(live)}, asImported(live)
		return fresh, diags
	}
	if r.connection.Options().StrictDrift {
		diags = append(diags, additions(prior.declared, live, argumentsOf(prior.state))...)
	}
	fresh, unconfirmed := fresh.withDrift(ctx, endpoint, live)
	return fresh, append(diags, unconfirmed...)
}

// withDrift returns the instance with the live object's drift in its manifest.
func (i instance) withDrift(ctx context.Context, endpoint kube.Endpoint, live tree.Value) (instance, diagnostics) {
	args := argumentsOf(i.state)
	found := inspection{endpoint, i.declared, live, args}.run(ctx, i.recordedAnswer)
	var diags diagnostics
	if found.unconfirmed != nil && !i.isVerified() && !found.IsClean(i.declared) {
		diags = warning("Differences could not be checked", "%s differs from its manifest, and only a dry run can tell drift from the server's own spelling. "+
			"So the plan shows every difference, until the next apply. The dry run gave no answer: %s",
			endpoint.Ref, subjectOf(i, i.state).quote(found.unconfirmed))
	}
	shown := found.Manifest
	if i.UpdateFailed {
		// What a failed update left on the server is not shown as drift. It would match
		// the configuration and hide that update's diff.
		shown = i.withTakenValues(live)
	}
	i.recordedAnswer, i.Reordered = found.answer, found.Reordered
	i.Unshown = tree.Edits(shown, found.Manifest)
	if computed := args.computed; len(computed) > 0 {
		// The next plan may drop an entry of computed_fields, and must then show what that overwrites.
		args.computed = nil
		all := i.compare(i.declared, live, args)
		i.Unshown = append(i.Unshown, editsUnder(i.withSecretAliases(computed), found.Manifest, all.Manifest)...)
		i.Reordered = append(i.Reordered, slices.DeleteFunc(all.Reordered, func(path tree.Path) bool { return !path.Within(computed) })...)
	}
	i.state = i.state.With("manifest", shown)
	return i, diags
}

// editsUnder returns the edits that lie under one of the paths, or around one.
func editsUnder(paths []tree.Path, from, to tree.Value) []tree.Edit {
	return slices.DeleteFunc(tree.Edits(from, to), func(edit tree.Edit) bool {
		return !edit.Path.Within(paths) && !edit.Path.LeadsToAny(paths)
	})
}

// createMetOtherObject reports whether a create's reply was lost, and the live object is somebody else's.
func (i instance) createMetOtherObject(ctx context.Context, endpoint kube.Endpoint, live tree.Value) bool {
	return i.CreateUnconfirmed && !inspection{endpoint, i.declared, live, argumentsOf(i.state)}.isOurCreate(ctx)
}

// warnOfOtherCluster is for an object that is not found as it was left. It says
// nothing if the server's address is the same.
func (r *resource) warnOfOtherCluster(prior instance, found string) diagnostics {
	client, err := r.connection.Client()
	if err != nil || prior.Server == "" || prior.Server == client.Server() {
		return nil
	}
	return otherCluster(refOf(prior.state), prior.Server, client.Server(), found)
}

// fetch gets an object in the version that ref names, or else in one that is served.
func (r *resource) fetch(ctx context.Context, ref kube.Ref) (endpoint kube.Endpoint, live tree.Value, err error) {
	client, err := r.connection.Client()
	if err != nil {
		return endpoint, live, err
	}
	// A 404 that is not about the object renews discovery, so the second try may differ.
	for range 2 {
		if endpoint, err = client.LocateInAnyVersion(ctx, ref); err != nil {
			break
		}
		live, err = endpoint.Get(ctx)
		if kube.StatusOf(err).Code != http.StatusNotFound {
			break
		}
	}
	return endpoint, live, err
}

// locate finds where a manifest is to be applied.
func (r *resource) locate(ctx context.Context, ref kube.Ref) (kube.Endpoint, error) {
	client, err := r.connection.Client()
	if err != nil {
		return kube.Endpoint{}, err
	}
	endpoint, err := client.Locate(ctx, ref)
	if err != nil {
		return endpoint, err
	}
	return endpoint, checkScope(endpoint)
}
