package manifest

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// dryRunTimeout bounds what a cluster that does not answer can cost a plan.
const dryRunTimeout = 20 * time.Second

// A dryRunResult is the live object, and what an update would make of it. Either is
// null if its request failed or was not sent.
type dryRunResult struct{ live, predicted tree.Value }

// review tries a planned change in a dry run, and returns diagnostics and nothing
// else. It fails the plan only for a mistake in the manifest itself. Whatever
// else the server objects to may be cured by an earlier resource of the apply.
func (r *resource) review(ctx context.Context, prior instance, planned change) diagnostics {
	creating := prior.state.IsNull() || len(planned.replacedBy) > 0
	if !creating && (!needsWrite(prior, planned.state) || planned.state.Equal(prior.state)) {
		return nil
	}
	ref := planned.ref()
	r.definitions.note(planned.state.Get("manifest"))
	var facts handoverFacts
	if creating {
		facts = r.handovers.notePlannedCreate(ref)
	}
	var diags diagnostics
	if !creating && ref.Name == "" {
		diags = warning("Planned as an update, with the name unknown",
			"The manifest does not yet show which object it names, so this plan takes it to be %s still. If it is another, "+
				"the apply stops before it changes this resource, and the next plan shows the replacement. "+
				"To avoid that, write apiVersion, kind and metadata outside the unknown value.", refOf(prior.state))
	}
	found, err := r.dryRun(ctx, prior, planned, creating)
	switch {
	case facts.destroyPlanned && errors.Is(err, errExists):
	case facts.inState && errors.Is(err, errExists):
		diags = append(diags, warning("Object is already in the state", "%s exists, and the state has it. If this resource is tainted, "+
			"the apply deletes the object and creates it again; to keep it, run `terraform untaint ADDRESS`. "+
			"If only its address has changed, add a moved block. Two resources cannot share one object.", ref)...)
	default:
		diags = append(diags, r.dryRunDiagnostics(subjectOf(prior, planned.state), err)...)
	}
	if facts.destroyPlanned {
		diags = append(diags, renamed(ref)...)
	}
	if creating {
		return diags
	}
	return append(diags, warningsBeyondDiff(prior, planned.state, found)...)
}

// dryRunDiagnostics turns the failure of a dry run into an error, a warning or nothing.
func (r *resource) dryRunDiagnostics(about subject, err error) diagnostics {
	status := kube.StatusOf(err)
	_, misplaced := errors.AsType[scopeError](err)
	_, transition := errors.AsType[transitionError](err)
	isManifestMistake := misplaced || !transition && !status.IsInUse() && (status.IsMalformed() || status.IsInvalid())
	switch {
	case err == nil, errors.Is(err, kube.ErrUnknownConnection), errors.Is(err, kube.ErrNoDryRun),
		status.IsMissingNamespace():
		return nil
	case (errors.Is(err, kube.ErrNotServed) || status.Code == http.StatusNotFound) && r.definitions.mayChange(about.Ref):
		return nil
	case isManifestMistake && !r.definitions.mayChange(about.Ref):
		return writeFailure(about, err)
	default:
		return dryRunWarning(about, err)
	}
}

// dryRun makes the dry run, if all that it needs is known.
func (r *resource) dryRun(ctx context.Context, prior instance, planned change, creating bool) (dryRunResult, error) {
	for _, name := range []string{"manifest", "field_manager", "computed_fields"} {
		if !planned.state.Get(name).IsWhollyKnown() {
			return dryRunResult{}, nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	endpoint, err := r.locate(ctx, planned.ref())
	switch {
	case err != nil:
		return dryRunResult{}, err
	case creating:
		return dryRunResult{}, tryCreate(ctx, endpoint, planned.state)
	default:
		return tryUpdate(ctx, endpoint, prior, planned.state)
	}
}

func tryCreate(ctx context.Context, endpoint kube.Endpoint, planned tree.Value) error {
	args := argumentsOf(planned)
	body := requestFor(planned.Get("manifest"), tree.Value{}, tree.Value{}, args)
	options := kube.ApplyOptions{Manager: args.manager, Force: true, DryRun: true}
	_, _, err := send(ctx, endpoint, onlyIfNew(body), options)
	switch status := kube.StatusOf(err); {
	case status.IsStale():
		return errExists
	case !errors.Is(err, kube.ErrNoDryRun) && !status.RefusesResourceVersion():
		return err
	}
	if _, err := endpoint.Get(ctx); err == nil {
		return errExists
	}
	_, _, err = send(ctx, endpoint, body, options)
	return err
}

func tryUpdate(ctx context.Context, endpoint kube.Endpoint, prior instance, planned tree.Value) (dryRunResult, error) {
	live, err := endpoint.Get(ctx)
	if err != nil {
		return dryRunResult{}, err
	}
	args := argumentsOf(planned)
	// The apply hands the fields to a new manager first, which a dry run cannot.
	if was := argumentsOf(prior.state).manager; !renamedManager(live, was, args.manager).IsNull() && !prior.manifest().IsNull() {
		args.manager = was
	}
	body := requestFor(prior.revise(ctx, endpoint, planned, live).manifest, prior.declared, live, args)
	predicted, sent, err := send(ctx, endpoint, body, kube.ApplyOptions{Manager: args.manager, Force: args.force, DryRun: true})
	return dryRunResult{live, predicted}, classify(ctx, endpoint, sent, err)
}

// warningsBeyondDiff says where an update does more, or less, than the diff of its manifest shows.
func warningsBeyondDiff(prior instance, planned tree.Value, found dryRunResult) diagnostics {
	ref, manifest, args := refOf(prior.state), planned.Get("manifest"), argumentsOf(planned)
	if prior.declared.IsNull() {
		return overwrites.about(ref, undeclaredPaths(manifest, found, args))
	}
	edits := slices.DeleteFunc(prior.unshownEdits(args.computed), func(edit tree.Edit) bool { return manifest.At(edit.Path).Equal(edit.Value) })
	var diags diagnostics
	if !found.predicted.IsNull() {
		// Some of the edits may be no more than the server's spelling.
		shown := recordDryRun(prior.declared, found.predicted, found.live, args).compare(prior.declared, found.live, args).Manifest
		isSameVersion := found.live.Get("apiVersion").Equal(prior.declared.Get("apiVersion"))
		edits = slices.DeleteFunc(edits, func(edit tree.Edit) bool {
			value := shown.At(edit.Path)
			return isSameVersion && value.Equal(manifest.At(edit.Path)) && value.Equal(prior.declared.At(edit.Path))
		})
		diags = notRemoved(prior, manifest, found.predicted, args.manager)
	}
	left := slices.DeleteFunc(pathsOf(tree.Edits(prior.manifest(), manifest)), func(path tree.Path) bool {
		return !path.Within(prior.withSecretAliases(args.computed)) || !manifest.At(path).Equal(prior.declared.At(path))
	})
	overwritten := pathsOf(edits)
	if args.manager != argumentsOf(prior.state).manager {
		// The refresh looked at the old manager's fields. The new one may have applied others.
		isInDiff := func(path tree.Path) bool { return !manifest.At(path).Equal(prior.manifest().At(path)) }
		overwritten = append(overwritten, slices.DeleteFunc(undeclaredPaths(manifest, found, args), isInDiff)...)
	}
	diags = append(diags, refills.about(ref, prior.refilledLists(prior.Unshown, manifest, args.computed))...)
	diags = append(diags, remakes.about(ref, prior.remadeItems(manifest, prior.lastSeen(nil), args.computed))...)
	unknown := slices.DeleteFunc(prior.overwrittenMasks(manifest), func(path tree.Path) bool {
		return path.Within(left)
	})
	diags = append(diags, overwritesUnknown.about(ref, unknown)...)
	reordered := prior.reorderedLists(args.computed)
	return slices.Concat(overwrites.about(ref, overwritten), restoresOrder.about(ref, reordered), leftToOthers.about(ref, left), diags)
}

// undeclaredPaths returns what a manager's first apply removes from an object, after
// an import or under a new name. Its diff shows only what the manifest sets.
func undeclaredPaths(manifest tree.Value, found dryRunResult, args arguments) []tree.Path {
	if found.live.IsNull() {
		return nil
	}
	var answer recordedAnswer
	if !found.predicted.IsNull() {
		answer = recordDryRun(manifest, found.predicted, found.live, args)
	}
	edits := tree.Edits(manifest, answer.compare(manifest, found.live, args).Manifest)
	return pathsOf(slices.DeleteFunc(edits, func(edit tree.Edit) bool { return manifest.At(edit.Path).IsScalar() || edit.Value.IsNull() }))
}
