package manifest

import (
	"slices"

	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// A recordedAnswer is what the server made of a manifest, in an apply or a dry
// run. The zero value explains no difference.
type recordedAnswer struct {
	Baseline *drift.Baseline `json:"baseline,omitempty"`
	// RewrittenKeys are the keys of a Secret whose values the server changed.
	// Nothing of those values is kept: even a hash would let a reader test guesses.
	RewrittenKeys []string `json:"rewritten_keys,omitempty"`
	// SecretVersion is the version of the Secret for which RewrittenKeys hold.
	SecretVersion string `json:"secret_version,omitempty"`
}

// withoutSecretData returns the part of a manifest or an object that a baseline covers.
func withoutSecretData(object tree.Value) tree.Value {
	if isSecret(object) {
		return withoutSecretValues(object)
	}
	return object
}

func driftOptions(manifest, live tree.Value, args arguments) drift.Options {
	ignored := slices.Concat(identityPaths, args.computed, []tree.Path{{"status"}})
	if isSecret(manifest) {
		ignored = append(ignored, secretValuePaths...)
	}
	return drift.Options{Manager: args.manager, Ignored: ignored, OtherVersion: !live.Get("apiVersion").Equal(manifest.Get("apiVersion"))}
}

// recordAnswer returns what there is to keep of the server's answer to a manifest.
func recordAnswer(manifest, answer tree.Value, args arguments) recordedAnswer {
	baseline := drift.Record(withoutSecretData(manifest), withoutSecretData(answer), driftOptions(manifest, answer, args))
	return recordedAnswer{Baseline: &baseline}.withRewrittenKeys(differingKeys(manifest, answer, args), answer)
}

// recordDryRun is recordAnswer for the answer to a dry run on live.
func recordDryRun(manifest, answer, live tree.Value, args arguments) recordedAnswer {
	baseline := drift.RecordDryRun(withoutSecretData(manifest), withoutSecretData(answer), live, driftOptions(manifest, answer, args))
	wouldChange := func(key string) bool { return !answer.Get("data", key).Equal(live.Get("data", key)) }
	return recordedAnswer{Baseline: &baseline}.withRewrittenKeys(slices.DeleteFunc(differingKeys(manifest, live, args), wouldChange), live)
}

func (a recordedAnswer) withRewrittenKeys(keys []string, secret tree.Value) recordedAnswer {
	if len(keys) > 0 {
		a.RewrittenKeys, a.SecretVersion = keys, versionOf(secret)
	}
	return a
}

// isVerified reports whether the answer is known to have come from the server.
func (a recordedAnswer) isVerified() bool { return a.Baseline != nil && a.Baseline.Verified }

func (a recordedAnswer) layout() drift.Layout {
	if a.Baseline == nil {
		return drift.Layout{}
	}
	return a.Baseline.Layout
}

// compare returns the differences of a live object that the answer does not explain.
func (a recordedAnswer) compare(declared, live tree.Value, args arguments) drift.Result {
	baseline := drift.Baseline{Verified: true}
	if a.Baseline != nil {
		baseline = *a.Baseline
	}
	result := baseline.Overlay(declared, withoutSecretData(live), driftOptions(declared, live, args))
	for _, key := range differingKeys(declared, live, args) {
		if a.SecretVersion != versionOf(live) || !slices.Contains(a.RewrittenKeys, key) {
			result.Manifest = withMaskedKey(result.Manifest, key, live)
		}
	}
	return result
}

func uidOf(object tree.Value) string { return object.Get("metadata", "uid").Text() }

func generationOf(object tree.Value) int64 { return object.Get("metadata", "generation").Int() }

func versionOf(object tree.Value) string {
	return uidOf(object) + "/" + object.Get("metadata", "resourceVersion").Text()
}
