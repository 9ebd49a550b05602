package manifest

import (
	"cmp"
	"slices"

	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// watched returns the part of a manifest or an object that a baseline covers.
func watched(object tree.Value) tree.Value {
	if isSecret(object) {
		return withoutSecretValues(object)
	}
	return object
}

// recordBaseline returns what there is to keep of the server's answer to a manifest.
func recordBaseline(manifest, answer tree.Value, manager string) privateState {
	baseline := drift.Record(watched(manifest), watched(answer))
	m := privateState{UID: uidOf(answer), Baseline: &baseline}
	if isSecret(manifest) {
		m.RewrittenKeys = rewrittenKeys(manifest, answer, manager)
	}
	return m
}

// presume is recordBaseline for an apply whose answer was not kept. predicted is the
// best guess at that answer.
func presume(manifest, live, predicted tree.Value, manager string) privateState {
	m := recordBaseline(manifest, live, manager)
	*m.Baseline = drift.Record(watched(manifest), drift.Presume(watched(live), watched(predicted), manager))
	return m
}

// shownManifest returns the declared manifest with the drift of the live object.
func (m privateState) shownManifest(declared, live tree.Value, args arguments) tree.Value {
	options := drift.Options{
		Ignored:      slices.Concat(identityPaths, args.computed),
		OtherVersion: !live.Get("apiVersion").Equal(declared.Get("apiVersion")),
	}
	if !isSecret(declared) {
		return m.Baseline.Overlay(declared, live, options)
	}
	options.Ignored = append(options.Ignored, tree.Path{"data"}, tree.Path{"stringData"}, tree.Path{"metadata", "annotations", lastApplied})
	return maskDrift(m.Baseline.Overlay(declared, watched(live), options), live, m.RewrittenKeys, args)
}

// withTakenValues returns the state's manifest with the drift that is surely not
// of our own making: that of values which another manager has taken over.
func (i instance) withTakenValues(live tree.Value) tree.Value {
	args, sent := argumentsOf(i.state), i.manifest()
	if isSecret(sent) {
		sent = secretRequest(sent, live, args.manager)
	}
	args.computed = append(args.computed, drift.NotTaken(sent, live, args.manager)...)
	i.Baseline = cmp.Or(i.Baseline, &drift.Baseline{})
	return i.shownManifest(i.manifest(), live, args)
}

// A revision is what a write makes of the planned manifest.
type revision struct {
	// manifest is what is applied, and declared what later drift is told from.
	manifest, declared tree.Value
	// spared are the paths at which both keep a change that the plan did not see.
	spared []tree.Path
}

// revise returns the planned manifest with the values that others have set since
// the plan. The plan did not show those being overwritten, and they may be under
// ignore_changes, which a provider is not told.
func (i instance) revise(planned, live tree.Value) revision {
	planned, spared := drift.LayoutOf(live).Spare(planned, i.manifest(), i.withTakenValues(live))
	meant, declared := drift.Update{Planned: planned, Seen: i.manifest(), Declared: i.declared, Spared: spared}.WithoutStandIns(live)
	return revision{meant, declared, spared}
}

// applied returns the instance after a revision was written. answer is the
// server's reply, and latest is the object once any waiting was over.
func applied(prior instance, planned tree.Value, written revision, answer, latest tree.Value) instance {
	m := recordBaseline(written.manifest, answer, argumentsOf(planned).manager)
	shown := visible(latest)
	object := fulfilled(planned.Get("object"), prior.state.Get("object"), shown, m.Baseline.Layout)
	m.Unplanned = slices.DeleteFunc(shown.Names(), object.Has)
	return instance{planned.With("object", object), written.declared, m}
}

func uidOf(object tree.Value) string { return object.Get("metadata", "uid").Text() }
