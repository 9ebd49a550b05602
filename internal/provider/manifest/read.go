package manifest

import (
	"context"
	"errors"
	"net/http"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// read refreshes an instance with one GET.
func (r *resource) read(ctx context.Context, prior instance) (instance, diagnostics) {
	ref := refOf(prior.state)
	endpoint, live, err := r.fetch(ctx, ref)
	switch {
	case errors.Is(err, kube.ErrGone):
		return instance{}, nil
	case errors.Is(err, kube.ErrUnknownConnection):
		return prior, warning("Not refreshed", "%s was not checked for drift, because %s.", ref, err)
	case errors.Is(err, kube.ErrNotServed):
		return prior, warning("Kind is no longer served", "%s", noSuchKind(ref))
	case err != nil:
		return prior, failure("Cannot read the object", "Reading %s failed: %s.", ref, err)
	}

	fresh := prior
	if uidOf(live) != prior.UID {
		// Somebody has made the object anew, so the old answer says nothing about it.
		fresh.UID, fresh.Baseline = uidOf(live), nil
	}
	fresh.state = prior.state.With("object", refreshed(prior.state.Get("object"), visible(live).Without(prior.Unplanned...)))
	var diags diagnostics
	if endpoint.APIVersion != ref.APIVersion {
		diags = warning("API version is no longer served",
			"%s was read as %s, because the cluster no longer serves %s. Change manifest.apiVersion; the object stays.", ref, endpoint.APIVersion, ref.APIVersion)
	}
	if !live.Get("metadata", "deletionTimestamp").IsNull() {
		diags = append(diags, warning("Object is being deleted", "%s still exists, but its deletion has begun.%s "+
			"Once it has gone, a plan creates it again, if it is still configured.", ref, describeFinalizers(live))...)
	}
	switch {
	case prior.declared.IsNull():
		return fresh, diags
	case prior.UpdateFailed:
		// What a failed update left on the server is not drift. Shown as such, it would
		// match the configuration and hide that update's diff.
		fresh.state = fresh.state.With("manifest", fresh.withTakenValues(live))
		return fresh, diags
	}
	args := argumentsOf(prior.state)
	if fresh.Baseline == nil {
		presumed := adopt(ctx, endpoint, prior.declared, live, args)
		fresh.Baseline, fresh.RewrittenKeys = presumed.Baseline, presumed.RewrittenKeys
	}
	fresh.state = fresh.state.With("manifest", fresh.shownManifest(prior.declared, live, args))
	return fresh, diags
}

// adopt makes a baseline for an object that we did not apply. Only if something
// looks like drift does it ask, in a dry run, how the server would spell it.
func adopt(ctx context.Context, endpoint kube.Endpoint, manifest, live tree.Value, args arguments) privateState {
	presumed := presume(manifest, live, manifest.WithoutNulls(), args.manager)
	if presumed.shownManifest(manifest, live, args).Equal(manifest) || endpoint.Ref != kube.RefOf(manifest) {
		return presumed
	}
	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	body := requestFor(manifest, tree.Value{}, live, args)
	predicted, _, err := send(ctx, endpoint, body, kube.ApplyOptions{Manager: args.manager, Force: true, DryRun: true})
	if err != nil {
		return presumed
	}
	return presume(manifest, live, predicted, args.manager)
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
		if live, err = endpoint.Get(ctx); kube.StatusOf(err).Code != http.StatusNotFound {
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
