package manifest

import (
	"context"
	"slices"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// An inspection finds what an apply of the declared manifest would change in a
// live object. It asks the server only about differences that no recorded answer
// explains, so an object that has not drifted costs no request.
type inspection struct {
	endpoint       kube.Endpoint
	declared, live tree.Value
	args           arguments
}

// An inspectionResult is the drift that an inspection has found.
type inspectionResult struct {
	drift.Result
	// answer is the one to record for the next inspection.
	answer recordedAnswer
	// unconfirmed is why the server could not be asked about the differences.
	unconfirmed error
}

func (in inspection) run(ctx context.Context, known recordedAnswer) inspectionResult {
	if lacksManagedFields(in.declared, in.live) {
		// Only the server can then say which maps are atomic and which lists are keyed.
		if predicted, err := in.dryRun(ctx); err == nil {
			in.live = withMetadata(in.live, "managedFields", predicted.Get("metadata", "managedFields"))
		}
	}
	trusted := known
	if !known.isVerified() {
		trusted = recordedAnswer{}
	}
	local := in.compare(trusted)
	switch {
	case local.IsClean(in.declared) && known.isVerified():
		return inspectionResult{Result: local, answer: known}
	case local.IsClean(in.declared):
		return in.clean()
	}

	predicted, err := in.dryRun(ctx)
	if err != nil {
		return inspectionResult{local, known, err}
	}
	fresh := recordDryRun(in.declared, predicted, in.live, in.args)
	result := in.compare(fresh)
	switch {
	case result.IsClean(in.declared):
	case known.isVerified():
		return inspectionResult{Result: result.Narrowed(local, in.declared), answer: known}
	case known.Baseline != nil:
		// A dry run cannot check a webhook's random value. There alone an answer of 0.1.0 is believed.
		steady := in
		steady.args.computed = slices.Concat(in.args.computed, in.varyingPaths(ctx, predicted))
		if elsewhere := steady.compare(fresh); !elsewhere.IsClean(in.declared) {
			result = elsewhere
		} else {
			result = result.Narrowed(in.compare(known), in.declared)
		}
		if len(steady.args.computed) > len(in.args.computed) {
			fresh = known
		}
	}
	if result.IsClean(in.declared) {
		return in.clean()
	}
	return inspectionResult{Result: result, answer: fresh}
}

func (in inspection) compare(answer recordedAnswer) drift.Result {
	return answer.compare(in.declared, in.live, in.args)
}

// clean is the result for an object without drift, which becomes the recorded answer.
func (in inspection) clean() inspectionResult {
	return inspectionResult{Result: drift.Result{Manifest: in.declared}, answer: recordAnswer(in.declared, in.live, in.args)}
}

// dryRun returns what a forced apply of the declared manifest would make of the object.
func (in inspection) dryRun(ctx context.Context) (tree.Value, error) {
	if in.endpoint.APIVersion != kube.RefOf(in.declared).APIVersion {
		return tree.Value{}, kube.ErrNotServed
	}
	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	body := requestFor(in.declared, in.declared, in.live, in.args)
	predicted, _, err := send(ctx, in.endpoint, body, kube.ApplyOptions{Manager: in.args.manager, Force: true, DryRun: true})
	return predicted, err
}

// varyingPaths returns the paths at which a second dry run differs from the first.
func (in inspection) varyingPaths(ctx context.Context, first tree.Value) []tree.Path {
	second, err := in.dryRun(ctx)
	if err != nil {
		return nil
	}
	result := recordDryRun(in.declared, first, second, in.args).compare(in.declared, second, in.args)
	return pathsOf(tree.Edits(in.declared, result.Manifest))
}

// isOurCreate reports whether the object is what a create of the manifest makes.
// Our manager's name does not prove that, since other states use it too.
func (in inspection) isOurCreate(ctx context.Context) bool {
	// An apply that sets nothing but the name leaves no entry in managedFields.
	if owner := drift.OwnershipOf(in.live, in.args.manager); !owner.Ours() && (owner.Theirs() || setsFields(in.declared)) {
		return false
	}
	in.args.computed = nil
	if in.compare(recordedAnswer{}).IsClean(in.declared) {
		return true
	}
	predicted, err := in.dryRun(ctx)
	if err != nil {
		return false
	}
	in.args.computed = in.varyingPaths(ctx, predicted)
	return in.compare(recordDryRun(in.declared, predicted, in.live, in.args)).IsClean(in.declared)
}

// lacksManagedFields reports whether somebody has cleared an object's managedFields.
func lacksManagedFields(manifest, live tree.Value) bool {
	return len(live.Get("metadata", "managedFields").Items()) == 0 && setsFields(manifest)
}

// setsFields reports whether a manifest has any value beside its object's name.
func setsFields(manifest tree.Value) bool {
	metadata := manifest.Get("metadata").Without(slices.Concat(serverMetadata, []string{"name", "namespace"})...)
	return hasContent(manifest.Without("apiVersion", "kind", "status").With("metadata", metadata))
}

func pathsOf(edits []tree.Edit) []tree.Path {
	paths := make([]tree.Path, len(edits))
	for i, edit := range edits {
		paths[i] = edit.Path
	}
	return paths
}
