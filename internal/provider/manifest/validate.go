package manifest

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// validate finds every mistake that takes no cluster to see.
func validate(config tree.Value) diagnostics {
	args, diags := parseArguments(config)
	manifest := config.Get("manifest")
	diags = append(diags, validateManifest(manifest)...)
	if object := config.Get("object"); !object.IsNull() && object.Kind() != tree.Unknown {
		diags = append(diags, failure("object cannot be set", "object is what the server holds. Remove it, and put what you want in manifest.")...)
	}
	if !config.Get("wait_for").IsNull() && config.Get("wait_for").Kind() != tree.Unknown {
		diags = append(diags, warning("wait_for is deprecated", "Move its fields into a wait block.").at("wait_for")...)
	}
	if ref := kube.RefOf(manifest); args.wait.rollout && ref.APIVersion != "" && ref.Kind != "" && !hasRollout(ref) {
		diags = append(diags, failure("This kind has no rollout",
			"rollout is for a Deployment, a StatefulSet or a DaemonSet of the apps group. For a %s, wait for a condition or for fields.", ref.Kind).at("wait")...)
	}
	return diags
}

func validateManifest(manifest tree.Value) (diags diagnostics) {
	invalid := func(format string, a ...any) { diags = append(diags, failure("Invalid manifest", format, a...)...) }
	switch manifest.Kind() {
	case tree.Unknown:
		return nil
	case tree.Object:
	case tree.Null:
		return failure("Invalid manifest", "manifest is null. Give it the object, with the fields that Terraform is to manage.")
	case tree.String:
		return failure("Invalid manifest", "manifest is a string, and must be an object. Pass YAML through yamldecode().")
	default:
		return failure("Invalid manifest", "manifest must be one object. For several, use for_each.")
	}
	if strings.HasSuffix(manifest.Get("kind").Text(), "List") && manifest.Has("items") && manifest.Get("metadata", "name").IsNull() {
		return failure("Invalid manifest", "manifest is a list of objects. Use for_each over its items.")
	}
	for _, path := range identityPaths {
		value, isNamespace := manifest.At(path), path[len(path)-1] == "namespace"
		switch text := value.Text(); {
		case value.Kind() == tree.Unknown:
		case !value.IsNull() && !value.IsScalar():
			invalid("manifest.%s must be a string.", path)
		case text == "" && !isNamespace:
			invalid("manifest.%s is missing. An apply needs apiVersion, kind and metadata.name; generateName cannot stand in.", path)
		case len(path) > 1 && !isPathSegment(text):
			invalid("manifest.%s is %q. It cannot be . or .., or hold / or %%.", path, text)
		case path[0] == "apiVersion" && !isAPIVersion(text):
			invalid(`manifest.apiVersion is %q. Write VERSION or GROUP/VERSION, such as "v1" or "apps/v1".`, text)
		}
	}
	for _, path := range []tree.Path{{"metadata", "uid"}, {"metadata", "resourceVersion"}, {"metadata", "managedFields"}} {
		if value := manifest.At(path); !value.IsNull() && value.Kind() != tree.Unknown {
			invalid("manifest.%s belongs to the server. Remove it, or set it to null.", path)
		}
	}
	if hasContent(manifest.Get("status")) {
		diags = append(diags, warning("status is ignored", "manifest.status belongs to the server, and is not sent. Remove it, or set it to null.")...)
	}
	for _, key := range undecodableKeys(manifest) {
		invalid("manifest.%s is not base64. Pass it through base64encode(), or move it to stringData.", tree.Path{"data", key})
	}
	return diags
}

func isPathSegment(text string) bool {
	return text != "." && text != ".." && !strings.ContainsAny(text, "/%")
}

func isAPIVersion(text string) bool {
	parts := strings.Split(text, "/")
	return len(parts) <= 2 && !slices.ContainsFunc(parts, func(part string) bool { return part == "" || !isPathSegment(part) })
}

// checkScope compares a manifest's namespace with what its kind needs.
func checkScope(endpoint kube.Endpoint) error {
	if endpoint.Namespaced == (endpoint.Namespace == "") {
		return scopeError{endpoint.Ref}
	}
	return nil
}

type scopeError struct{ kube.Ref }

func (e scopeError) Error() string {
	if e.Namespace == "" {
		return "a " + e.Kind + " lives in a namespace: set manifest.metadata.namespace"
	}
	return "a " + e.Kind + " has no namespace: remove manifest.metadata.namespace"
}
