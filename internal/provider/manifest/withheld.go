package manifest

import (
	"slices"
	"sync"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// A value of a Secret that somebody has changed must show as drift, and must not enter the
// state. Inside this package it is a mask. In the state it is a null, because ignore_changes
// copies whatever stands there into the plan, and the official provider would send any text.
// Private state lists those nulls, which tells them from the nulls of removed keys.

// mask stands for a value that is not known. Releases 0.1.0 and 0.2.0 stored it in the state's
// manifest, and private state can still hold it, so it must never change.
const mask = "(changed outside Terraform)"

// secretPaths returns the paths of those values of a Secret that are chosen.
func secretPaths(manifest tree.Value, chosen func(tree.Value) bool) (paths []tree.Path) {
	if !isSecret(manifest) {
		return nil
	}
	for _, section := range secretSections {
		for _, key := range manifest.Get(section).Names() {
			if chosen(manifest.Get(section, key)) {
				paths = append(paths, tree.Path{section, key})
			}
		}
	}
	return paths
}

func maskedPaths(manifest tree.Value) []tree.Path {
	return secretPaths(manifest, func(value tree.Value) bool { return value.Text() == mask })
}

func nullPaths(manifest tree.Value) []tree.Path { return secretPaths(manifest, tree.Value.IsNull) }

func withMasks(state tree.Value, paths []tree.Path) tree.Value {
	for _, path := range paths {
		state = state.With("manifest", state.Get("manifest").WithAt(path, tree.NewString(mask)))
	}
	return state
}

// withoutMasks returns a state as Terraform is to store it.
func withoutMasks(state tree.Value) tree.Value {
	for _, path := range maskedPaths(state.Get("manifest")) {
		state = state.With("manifest", state.Get("manifest").WithAt(path, tree.NewString("").AsNull()))
	}
	return state
}

// withIgnoredMasks returns a planned state with a mask for each null that ignore_changes has
// copied from the prior one. written are the nulls that the configuration has itself.
func (i instance) withIgnoredMasks(planned tree.Value, written []tree.Path) tree.Value {
	masked := maskedPaths(i.manifest())
	return withMasks(planned, slices.DeleteFunc(nullPaths(planned.Get("manifest")), func(path tree.Path) bool {
		return !path.Within(masked) || path.Within(written)
	}))
}

// overwrittenMasks returns the paths of the unknown values that a planned manifest replaces or removes.
func (i instance) overwrittenMasks(manifest tree.Value) []tree.Path {
	return slices.DeleteFunc(maskedPaths(i.manifest()), func(path tree.Path) bool {
		return manifest.At(path).Text() == mask
	})
}

// writtenNulls holds the nulls in the configuration of each Secret. A plan gets the configuration
// with ignore_changes applied, but Terraform validates it as written just before, in the same process.
type writtenNulls struct{ byObject sync.Map }

func (w *writtenNulls) note(manifest tree.Value) {
	if isSecret(manifest) {
		w.byObject.Store(kube.RefOf(manifest), nullPaths(manifest))
	}
}

func (w *writtenNulls) of(ref kube.Ref) []tree.Path {
	stored, _ := w.byObject.Load(ref)
	paths, _ := stored.([]tree.Path) // nil if there are none
	return paths
}
