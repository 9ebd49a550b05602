package manifest

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// A Secret is the one kind with rules of its own. Its values never enter `object`, a baseline or a message.

// lastApplied is where `kubectl apply` keeps a copy of the whole object.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// secretSections hold the values. A key in the later one overrides the earlier.
var secretSections = []string{"data", "stringData"}

// secretValuePaths are all the places where a Secret holds its values.
var secretValuePaths = []tree.Path{{"data"}, {"stringData"}, {"metadata", "annotations", lastApplied}}

// inBothSections returns the paths, with each one into a Secret's values given for data and for stringData.
func inBothSections(paths []tree.Path) (both []tree.Path) {
	for _, path := range paths {
		if len(path) == 0 || !slices.Contains(secretSections, path[0]) {
			both = append(both, path)
			continue
		}
		for _, section := range secretSections {
			both = append(both, slices.Concat(tree.Path{section}, path[1:]))
		}
	}
	return both
}

// withKeysInData returns a manifest with a Secret's keys where the server has them.
func withKeysInData(manifest tree.Value) tree.Value {
	if !isSecret(manifest) || !manifest.Has("stringData") {
		return manifest
	}
	data := tree.Fields{}
	for key, value := range secretValues(manifest) {
		data[key] = tree.NewString(value.encoded())
	}
	return manifest.Without("stringData").With("data", tree.NewObject(data))
}

func isSecret(object tree.Value) bool { return isSecretRef(kube.RefOf(object)) }

func isSecretRef(ref kube.Ref) bool { return ref.APIVersion == "v1" && ref.Kind == "Secret" }

func withoutSecretValues(secret tree.Value) tree.Value {
	if metadata := secret.Get("metadata"); metadata.Get("annotations").Has(lastApplied) {
		secret = secret.With("metadata", metadata.With("annotations", metadata.Get("annotations").Without(lastApplied)))
	}
	return secret.Without(secretSections...)
}

// minCopyLength is the length below which a text may be in an annotation by chance.
const minCopyLength = 8

// copiedSection matches the start of a Secret's values in JSON or YAML.
var copiedSection = regexp.MustCompile(`(?m)"(data|stringData)"\s*:|^(data|stringData):`)

// withoutCopiedValues is withoutSecretValues for `object`. It also drops each annotation
// in which a tool has kept a copy of the Secret, or of one of its values.
func withoutCopiedValues(secret tree.Value) tree.Value {
	var texts []string
	for _, value := range secretValues(secret) {
		content, _ := base64.StdEncoding.DecodeString(value.encoded()) // the server refuses what does not decode
		texts = append(texts, value.encoded(), string(content))
	}
	annotations := secret.Get("metadata", "annotations")
	copies := slices.DeleteFunc(annotations.Names(), func(name string) bool {
		text := annotations.Get(name).Text()
		isCopied := func(value string) bool { return len(value) >= minCopyLength && strings.Contains(text, value) }
		// Kubernetes names a token's service account there, which may be called like the namespace in its data.
		return strings.HasPrefix(name, "kubernetes.io/") ||
			!copiedSection.MatchString(text) && !slices.ContainsFunc(texts, isCopied)
	})
	if len(copies) > 0 {
		secret = withMetadata(secret, "annotations", annotations.Without(copies...))
	}
	return withoutSecretValues(secret)
}

// A secretValue is one key of a Secret's manifest.
type secretValue struct {
	section string
	text    string
}

func secretValues(manifest tree.Value) map[string]secretValue {
	values := map[string]secretValue{}
	for _, section := range secretSections {
		for key, value := range manifest.Get(section).Fields() {
			if value.IsScalar() {
				values[key] = secretValue{section, value.Text()}
			}
		}
	}
	return values
}

// encoded returns the value as the server holds it in data.
func (v secretValue) encoded() string {
	content := []byte(v.text)
	if v.section == "data" {
		var err error
		if content, err = base64.StdEncoding.DecodeString(v.text); err != nil {
			return v.text // for the server to refuse
		}
	}
	return base64.StdEncoding.EncodeToString(content)
}

// undecodableKeys returns the keys of a Secret's data that are not base64. The
// server would refuse them without saying which.
func undecodableKeys(manifest tree.Value) []string {
	if !isSecret(manifest) {
		return nil
	}
	return slices.DeleteFunc(manifest.Get("data").Names(), func(key string) bool {
		text := manifest.Get("data", key).Text()
		_, err := base64.StdEncoding.DecodeString(text)
		return err == nil || text == mask
	})
}

func (v secretValue) isHeldAs(held tree.Value) bool {
	return !held.IsNull() && held.Text() == v.encoded()
}

// secretRequest moves stringData into data, as the server would. Only so do we
// own those keys, which makes one leave when it leaves the manifest.
//
// A masked key is there because ignore_changes kept it, and must stay as it is.
// It is left out, unless we own it and that would remove it.
func secretRequest(manifest, live tree.Value, manager string) tree.Value {
	for _, section := range secretSections {
		if !isScalarMap(manifest.Get(section)) {
			return manifest // for the server to refuse
		}
	}
	owner := drift.OwnershipOf(live, manager).Field("data")
	data := tree.Fields{}
	for key, value := range secretValues(manifest) {
		if value.text != mask {
			data[key] = tree.NewString(value.encoded())
		} else if held := live.Get("data", key); owner.Field(key).Ours() && !held.IsNull() {
			data[key] = held
		}
	}
	request := manifest.Without(secretSections...)
	if len(data) == 0 {
		return request
	}
	return request.With("data", tree.NewObject(data))
}

func isScalarMap(section tree.Value) bool {
	for _, value := range section.Fields() {
		if !value.IsScalar() && !value.IsNull() {
			return false
		}
	}
	return section.IsNull() || section.Kind() == tree.Object
}

// differingKeys returns the keys of a Secret that do not hold the manifest's value,
// and those that only we own although the manifest lacks them.
func differingKeys(manifest, live tree.Value, args arguments) (keys []string) {
	if !isSecret(manifest) {
		return nil
	}
	values, owner := secretValues(manifest), drift.OwnershipOf(live, args.manager).Field("data")
	for key, value := range values {
		// A masked value is whatever the server holds, as long as it holds one.
		if held := live.Get("data", key); !value.isHeldAs(held) && (value.text != mask || held.IsNull()) {
			keys = append(keys, key)
		}
	}
	for key := range live.Get("data").Fields() {
		if _, declared := values[key]; !declared && owner.Field(key).Ours() && !owner.Field(key).Theirs() {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	computed := inBothSections(args.computed)
	return slices.DeleteFunc(keys, func(key string) bool { return tree.Path{"data", key}.Within(computed) })
}

// withMaskedKey shows that a key was changed from outside, or by a null that it was removed.
func withMaskedKey(manifest tree.Value, key string, live tree.Value) tree.Value {
	path := tree.Path{"data", key}
	if !manifest.Get("stringData", key).IsNull() || manifest.Get("data").IsNull() && !manifest.Get("stringData").IsNull() {
		path[0] = "stringData"
	}
	if live.Get("data", key).IsNull() {
		return manifest.WithAt(path, manifest.At(path).AsNull())
	}
	return manifest.WithAt(path, tree.NewString(mask))
}

// maskOutgoing masks the values of a prior manifest that the planned one changes
// or lacks. Terraform gives a failed update's result the plan's sensitive marks, so
// these could lose theirs.
func maskOutgoing(prior, planned tree.Value) tree.Value {
	for _, name := range secretSections {
		for key, value := range prior.Get(name).Fields() {
			if !value.IsNull() && !value.Equal(planned.Get(name, key)) {
				prior = prior.With(name, prior.Get(name).With(key, tree.NewString(mask)))
			}
		}
	}
	return prior
}

// orphanedKeys returns a merge patch that removes the keys which have left the
// manifest and which nobody owns, or null. A key that the official provider
// wrote through stringData is one: an apply cannot remove it.
func orphanedKeys(previous, manifest, answer tree.Value, manager string) tree.Value {
	owner := drift.OwnershipOf(answer, manager).Field("data")
	wanted, removals := secretValues(manifest), tree.Fields{}
	for key := range secretValues(previous) {
		if _, ok := wanted[key]; !ok && answer.Get("data").Has(key) && !owner.Field(key).Ours() && !owner.Field(key).Theirs() {
			removals[key] = tree.Value{}
		}
	}
	if len(removals) == 0 {
		return tree.Value{}
	}
	return withMetadata(tree.NewObject(tree.Fields{"data": tree.NewObject(removals)}), "resourceVersion", answer.Get("metadata", "resourceVersion"))
}
