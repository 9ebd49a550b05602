package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// importID returns an object's ID, in the official provider's form.
func importID(ref kube.Ref) string {
	id := "apiVersion=" + ref.APIVersion + ",kind=" + ref.Kind
	if ref.Namespace != "" {
		id += ",namespace=" + ref.Namespace
	}
	return id + ",name=" + ref.Name
}

// parseImportID takes the parts of an ID in any order.
func parseImportID(id string) (kube.Ref, error) {
	var ref kube.Ref
	parts := map[string]*string{"apiVersion": &ref.APIVersion, "kind": &ref.Kind, "namespace": &ref.Namespace, "name": &ref.Name}
	for part := range strings.SplitSeq(id, ",") {
		key, value, ok := strings.Cut(part, "=")
		target := parts[strings.TrimSpace(key)]
		switch {
		case !ok || target == nil:
			return kube.Ref{}, fmt.Errorf("%q is not one of apiVersion=, kind=, namespace= and name=", part)
		case *target != "":
			return kube.Ref{}, fmt.Errorf("%s is given twice", key)
		}
		*target = strings.TrimSpace(value)
	}
	return ref, checkRef(ref)
}

func checkRef(ref kube.Ref) error {
	switch {
	case ref.APIVersion == "" || ref.Kind == "" || ref.Name == "":
		return errors.New("apiVersion, kind and name are all needed")
	case !isAPIVersion(ref.APIVersion):
		return fmt.Errorf("%q is not a valid apiVersion", ref.APIVersion)
	case !isPathSegment(ref.Name) || !isPathSegment(ref.Namespace):
		return errors.New("a name or a namespace cannot be . or .., or hold / or %")
	}
	return nil
}

func invalidImportID(id string, err error) diagnostics {
	return failure("Invalid import ID", `Cannot import %q: %s. An ID looks like "apiVersion=v1,kind=ConfigMap,namespace=default,name=x".`, id, err)
}

// importObject returns the state of an existing object. Its manifest stays null,
// since only the configuration knows which fields are to be ours; the update that
// follows claims them.
func (r *resource) importObject(ctx context.Context, ref kube.Ref) (instance, diagnostics) {
	if err := checkRef(ref); err != nil {
		return instance{}, invalidImportID(importID(ref), err)
	}
	// The official provider's default. It is not used on a cluster-scoped kind.
	ref.Namespace = cmp.Or(ref.Namespace, "default")
	endpoint, live, err := r.fetch(ctx, ref)
	if err != nil {
		return instance{}, failure("Cannot import the object", "Reading %s failed: %s.", importID(ref), err)
	}
	state := withEmptyBlocks(tree.NewObject(tree.Fields{"object": r.view().of(live)}))
	private := privateState{UID: uidOf(live), Server: endpoint.Server(), Imported: asImported(live)}
	return instance{state: state, privateState: private}, nil
}

// asImported returns what is kept of an imported object, for its first update to tell what has
// changed since the plan. Of a Secret that is only the version.
func asImported(live tree.Value) tree.Value {
	if isSecret(live) {
		return tree.NewString(versionOf(live))
	}
	return live.Without("status")
}

// changedSinceImport reports whether an apply of the first manifest would overwrite a change
// that the last refresh did not see.
func (i instance) changedSinceImport(manifest, live tree.Value, args arguments) bool {
	switch {
	case i.Imported.IsNull(): // the official provider imported it, and nothing has refreshed it since
		return false
	case isSecret(live):
		return !i.Imported.Equal(asImported(live))
	case !manifest.Get("apiVersion").Equal(live.Get("apiVersion")):
		// The manifest's paths may be others than the object's.
		return !visible(i.Imported).Equal(visible(live))
	}
	args.computed = nil // the first apply sends those too
	seen, current := recordedAnswer{}.compare(manifest, i.Imported, args), recordedAnswer{}.compare(manifest, live, args)
	return !seen.Manifest.Equal(current.Manifest) || !slices.EqualFunc(seen.Reordered, current.Reordered, slices.Equal)
}

// generatedAnnotations are written by kubectl and by controllers, and would be drift at once.
var generatedAnnotations = []string{lastApplied, "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"}

// generateConfig returns the configuration of an imported object, for -generate-config-out.
func (r *resource) generateConfig(ctx context.Context, state tree.Value) (tree.Value, diagnostics) {
	// The state's object may be narrowed by object_fields.
	_, live, err := r.fetch(ctx, refOf(state))
	if err != nil {
		return tree.Value{}, failure("Cannot read the object", "Reading %s failed: %s.", refOf(state), err)
	}
	manifest := visible(live).WithoutNulls()
	metadata := manifest.Get("metadata").Without("annotations", "deletionTimestamp", "deletionGracePeriodSeconds")
	if annotations := manifest.Get("metadata", "annotations").Without(generatedAnnotations...); len(annotations.Fields()) > 0 {
		metadata = metadata.With("annotations", annotations)
	}
	return withEmptyBlocks(tree.NewObject(tree.Fields{"manifest": manifest.With("metadata", metadata)})), nil
}
