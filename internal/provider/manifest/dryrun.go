package manifest

import (
	"context"
	"errors"
	"net/http"
	"time"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// dryRunTimeout bounds what a cluster that does not answer can cost a plan.
const dryRunTimeout = 20 * time.Second

// review tries a planned change in a dry run, and returns diagnostics and nothing
// else. It fails the plan only for a mistake in the manifest itself. Whatever
// else the server objects to may be cured by an earlier resource of the apply.
func (r *resource) review(ctx context.Context, prior instance, planned change) diagnostics {
	creating := prior.state.IsNull() || len(planned.replacedBy) > 0
	if !creating && !needsWrite(prior, planned.state) {
		return nil
	}
	manifest := planned.state.Get("manifest")
	r.definitions.note(manifest)
	if !creating && planned.ref().Name == "" {
		return warning("Planned as an update, with the name unknown",
			"The manifest does not yet show which object it names, so this plan takes it to be %s still. If it is another, "+
				"the apply stops before it changes this resource, and the next plan shows the replacement. "+
				"To avoid that, write apiVersion, kind and metadata outside the unknown value.", refOf(prior.state))
	}
	if !manifest.IsWhollyKnown() || !planned.state.Get("field_manager").IsWhollyKnown() || !planned.state.Get("computed_fields").IsWhollyKnown() {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	ref := planned.ref()
	endpoint, err := r.locate(ctx, ref)
	if err == nil && creating {
		err = tryCreate(ctx, endpoint, planned.state)
	} else if err == nil {
		err = tryUpdate(ctx, endpoint, prior, planned.state)
	}

	status := kube.StatusOf(err)
	_, misplaced := errors.AsType[scopeError](err)
	_, transition := errors.AsType[transitionError](err)
	mistaken := misplaced || !transition && !status.IsInUse() && (status.IsMalformed() || status.IsInvalid())
	switch {
	case err == nil, errors.Is(err, kube.ErrUnknownConnection), status.IsMissingNamespace():
		return nil
	case (errors.Is(err, kube.ErrNotServed) || status.Code == http.StatusNotFound) && r.definitions.mayChange(ref):
		return nil
	case mistaken && !r.definitions.mayChange(ref):
		return writeFailure(ref, err)
	default:
		return dryRunWarning(ref, err)
	}
}

func tryCreate(ctx context.Context, endpoint kube.Endpoint, planned tree.Value) error {
	args := argumentsOf(planned)
	body := onlyIfNew(requestFor(planned.Get("manifest"), tree.Value{}, tree.Value{}, args))
	_, _, err := send(ctx, endpoint, body, kube.ApplyOptions{Manager: args.manager, Force: true, DryRun: true})
	if kube.StatusOf(err).IsStale() {
		return errExists
	}
	return err
}

func tryUpdate(ctx context.Context, endpoint kube.Endpoint, prior instance, planned tree.Value) error {
	live, err := endpoint.Get(ctx)
	if err != nil {
		return err
	}
	args := argumentsOf(planned)
	// The apply hands the fields to a new manager first, which a dry run cannot.
	if was := argumentsOf(prior.state).manager; !renamedManager(live, was, args.manager).IsNull() {
		args.manager = was
	}
	body := requestFor(prior.revise(planned.Get("manifest"), live).manifest, prior.declared, live, args)
	_, sent, err := send(ctx, endpoint, body, kube.ApplyOptions{Manager: args.manager, Force: args.force, DryRun: true})
	return classify(ctx, endpoint, sent, err)
}
