package manifest

import (
	"encoding/base64"
	"maps"
	"slices"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// A Secret is the one kind with rules of its own, and they are all here. Its
// values never enter `object`, a baseline or a message.

// mask stands in the state's manifest for a value that was changed from outside.
// It is stored, so it must never change.
const mask = "(changed outside Terraform)"

// lastApplied is where `kubectl apply` keeps a copy of the whole object.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// secretSections hold the values. A key in the later one overrides the earlier.
var secretSections = []string{"data", "stringData"}

func isSecret(object tree.Value) bool { return isSecretRef(kube.RefOf(object)) }

func isSecretRef(ref kube.Ref) bool { return ref.APIVersion == "v1" && ref.Kind == "Secret" }

func withoutSecretValues(secret tree.Value) tree.Value {
	if metadata := secret.Get("metadata"); metadata.Get("annotations").Has(lastApplied) {
		secret = secret.With("metadata", metadata.With("annotations", metadata.Get("annotations").Without(lastApplied)))
	}
	return secret.Without(secretSections...)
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

func hasMask(manifest tree.Value) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(secretValues(manifest))), func(v secretValue) bool { return v.text == mask })
}

// rewrittenKeys returns the keys that we own and whose values are not the
// manifest's: the server has changed or dropped those.
func rewrittenKeys(manifest, answer tree.Value, manager string) []string {
	owner := drift.OwnershipOf(answer, manager).Field("data")
	var keys []string
	for key, value := range secretValues(manifest) {
		if value.text != mask && !value.isHeldAs(answer.Get("data", key)) && owner.Field(key).Ours() {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// maskDrift puts the mask on each value of shown that was changed from outside,
// and null on each that was removed. A rewritten key has no known value to
// compare with; it has drifted once another manager has taken it over.
func maskDrift(shown, live tree.Value, rewritten []string, args arguments) tree.Value {
	owner := drift.OwnershipOf(live, args.manager).Field("data")
	for key, value := range secretValues(shown) {
		section, held := shown.Get(value.section), live.Get("data", key)
		switch {
		case value.isHeldAs(held), slices.Contains(rewritten, key) && owner.Field(key).Ours():
		case tree.Path{value.section, key}.Within(args.computed), tree.Path{"data", key}.Within(args.computed):
		case held.IsNull():
			shown = shown.With(value.section, section.With(key, section.Get(key).AsNull()))
		default:
			shown = shown.With(value.section, section.With(key, tree.NewString(mask)))
		}
	}
	return shown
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
