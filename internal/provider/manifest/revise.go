package manifest

import (
	"bytes"
	"context"
	"slices"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// A revision is what a write makes of the planned manifest.
type revision struct {
	// manifest is what is applied, and declared is what later refreshes compare the object with.
	manifest, declared tree.Value
	// spared are the paths at which both keep a change that the plan did not see.
	spared []tree.Path
	// outdated is set if a change since the plan can be neither kept nor overwritten.
	outdated error
}

// unshownEdits returns the differences that the state's manifest does not show, and
// that an apply with these computed_fields overwrites.
func (i instance) unshownEdits(computed []tree.Path) []tree.Edit {
	computed = i.withSecretAliases(computed)
	return slices.DeleteFunc(slices.Clone(i.Unshown), func(edit tree.Edit) bool { return edit.Path.Within(computed) })
}

// reorderedLists returns the lists whose order an apply with these computed_fields restores.
func (i instance) reorderedLists(computed []tree.Path) []tree.Path {
	return slices.DeleteFunc(slices.Clone(i.Reordered), func(path tree.Path) bool { return path.Within(computed) })
}

// withSecretAliases completes computed_fields for a Secret, where data and stringData name the same keys.
func (i instance) withSecretAliases(computed []tree.Path) []tree.Path {
	if isSecret(i.manifest()) {
		return inBothSections(computed)
	}
	return computed
}

// lastSeen returns the object at the last refresh, in the manifest's terms.
func (i instance) lastSeen(computed []tree.Path) tree.Value {
	seen := i.manifest()
	for _, edit := range i.unshownEdits(computed) {
		seen = seen.WithAt(edit.Path, edit.Value)
	}
	return seen
}

// revise returns the planned manifest with the values that others have set since
// the plan. The plan did not show those being overwritten, and they may be under
// ignore_changes, which a provider is not told. live should be in the version that the refresh read.
func (i instance) revise(ctx context.Context, endpoint kube.Endpoint, planned, live tree.Value) revision {
	manifest := planned.Get("manifest")
	args := argumentsOf(planned)
	if i.declared.IsNull() {
		result := revision{manifest: manifest, declared: manifest}
		if i.changedSinceImport(manifest, live, args) {
			result.outdated = errClash
		}
		return result
	}
	args.manager = argumentsOf(i.state).manager
	seen := i.lastSeen(args.computed)
	isNew := func(path tree.Path) bool {
		return !slices.ContainsFunc(i.Reordered, func(known tree.Path) bool { return slices.Equal(known, path) })
	}
	local := i.compare(i.declared, live, args)
	current := local
	if !current.Manifest.Equal(seen) || slices.ContainsFunc(current.Reordered, isNew) {
		current = inspection{endpoint, i.declared, live, args}.run(ctx, i.recordedAnswer).Result
	}
	layout, ignored := drift.LayoutOf(live).Merged(i.layout()), i.withSecretAliases(args.computed)
	kept, spared := layout.Spare(manifest, seen, current.Manifest, ignored)
	meant, declared := drift.Update{Planned: kept, Seen: i.manifest(), Declared: i.declared, Spared: spared}.WithoutStandIns(live)
	// Either comparison can differ from the refresh's by no more than the server's spelling.
	changed := drift.CommonDrift(seen, current.Manifest, local.Manifest)
	hasChanged := len(tree.Edits(seen, changed)) > len(editsUnder(ignored, seen, changed))
	result := revision{manifest: meant, declared: declared, spared: spared}
	switch {
	case slices.ContainsFunc(current.Reordered, isNew):
		result.outdated = errReordered
	case !live.Get("apiVersion").Equal(i.state.Get("object", "apiVersion")):
		// The version that the refresh read is no longer served, so a difference from it need not be a change.
		if i.Generation != 0 && i.Generation != generationOf(live) {
			result.outdated = errClash
		}
	case !live.Get("apiVersion").Equal(manifest.Get("apiVersion")) && hasChanged:
		// Only the server knows where the new version has the value that would have to be kept.
		result.outdated = errClash
	case layout.Clashes(manifest, seen, changed, ignored), i.clashesWhereUndeclared(manifest, seen, live, args),
		layout.MovesSparedItems(kept, manifest, live), i.clashesUnderComputed(manifest, live, ignored):
		result.outdated = errClash
	}
	return result
}

// clashesWhereUndeclared reports whether somebody has since written a field that the plan sets, and that
// it showed only because our manager owned it. No comparison with the declared manifest sees it now.
func (i instance) clashesWhereUndeclared(manifest, seen, live tree.Value, args arguments) bool {
	undeclared := slices.DeleteFunc(pathsOf(tree.Edits(i.declared, seen)), func(path tree.Path) bool {
		return !i.declared.At(path).IsNull() || manifest.At(path).IsNull() || manifest.At(path).Equal(seen.At(path))
	})
	if len(undeclared) == 0 {
		return false
	}
	now := recordedAnswer{}.compare(seen, live, args).Manifest
	return slices.ContainsFunc(undeclared, func(path tree.Path) bool {
		return !now.At(path).IsNull() && !now.At(path).Equal(seen.At(path))
	})
}

// clashesUnderComputed reports whether an apply with these computed_fields would
// overwrite what has changed since the last refresh under the state's.
func (i instance) clashesUnderComputed(manifest, live tree.Value, computed []tree.Path) bool {
	args := argumentsOf(i.state)
	wasComputed := i.withSecretAliases(args.computed)
	if len(wasComputed)+len(computed) == 0 {
		return false
	}
	args.computed = nil
	seen, current := i.lastSeen(nil), i.compare(i.declared, live, args).Manifest
	warned := i.remadeItems(manifest, seen, computed)
	isNew := func(path tree.Path) bool { return !path.Within(warned) }
	if slices.ContainsFunc(i.remadeItems(manifest, current, computed), isNew) {
		return true
	}
	for _, edit := range editsUnder(computed, seen, current) {
		// The apply writes an edited value, but the plan had no diff if the object had drifted to that.
		wanted := manifest.At(edit.Path)
		if edit.Path.Within(computed) && wanted.Equal(i.manifest().At(edit.Path)) && !wanted.Equal(i.declared.At(edit.Path)) {
			return true
		}
	}
	for _, path := range wasComputed {
		was, is := seen.At(path).WithoutNulls(), current.At(path).WithoutNulls()
		switch {
		case bytes.Equal(was.JSON(), is.JSON()):
		case path.Within(computed):
			if len(i.refilledLists(editsUnder([]tree.Path{path}, seen, current), manifest, computed)) > 0 {
				return true
			}
		case was.Kind() != tree.Number && len(editsUnder([]tree.Path{path}, i.manifest(), seen)) > 0:
			// What the refresh saw here may have been only the server's spelling, of which the plan said nothing.
			return true
		}
	}
	return false
}

// refilledLists returns the computed lists that the edits empty and the manifest changes.
// An empty list tells nothing of its merge keys, so the apply sends all of the items.
func (i instance) refilledLists(edits []tree.Edit, manifest tree.Value, computed []tree.Path) []tree.Path {
	return pathsOf(slices.DeleteFunc(slices.Clone(edits), func(edit tree.Edit) bool {
		was, wanted := i.manifest().At(edit.Path), manifest.At(edit.Path)
		isEmptied := len(was.Items()) > 0 && isEmpty(edit.Value)
		return !isEmptied || isEmpty(wanted) || wanted.Equal(was) || !edit.Path.Within(computed)
	}))
}

// remadeItems returns the computed items that the manifest changes and that the object,
// given in the manifest's terms, has lost.
func (i instance) remadeItems(manifest, object tree.Value, computed []tree.Path) []tree.Path {
	return slices.DeleteFunc(i.layout().RemadeItems(manifest, i.manifest(), object), func(path tree.Path) bool {
		return !path.Within(computed)
	})
}

// withTakenValues returns the state's manifest with the drift that is surely not
// of our own making: that of values which another manager has taken over.
func (i instance) withTakenValues(live tree.Value) tree.Value {
	args, sent := argumentsOf(i.state), i.manifest()
	if isSecret(sent) {
		sent = secretRequest(sent, live, args.manager)
	}
	args.computed = append(args.computed, drift.NotTaken(sent, live, args.manager)...)
	// With an empty manager name, no undeclared field counts as ours.
	args.manager = ""
	return i.compare(i.manifest(), live, args).Manifest
}

// applied returns the instance after a successful write. latest is the object once
// any waiting was over.
func (w *write) applied(prior instance, planned, latest tree.Value) instance {
	args := w.args
	if prior.state.IsNull() {
		args.computed = nil // a create has sent those too
	}
	private := privateState{UID: uidOf(w.answer), Server: w.endpoint.Server(), Generation: generationOf(w.answer)}
	private.recordedAnswer = recordAnswer(w.manifest, w.answer, args)
	shown := w.view().of(latest)
	object := fulfilled(planned.Get("object"), prior.state.Get("object"), shown, private.layout())
	private.Unplanned = slices.DeleteFunc(shown.Names(), func(name string) bool { return object.Has(name) || w.manifest.Has(name) })
	return instance{planned.With("object", object), w.declared, private}
}
