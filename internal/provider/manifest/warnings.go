package manifest

import (
	"fmt"
	"strings"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// These warnings tell what a plan's diff does not show. They name paths and merge keys, and no other value.

// maxListed bounds the paths that one warning lists.
const maxListed = 20

// listWarning returns a warning with a list between two texts, or none if the list is empty.
func listWarning[T fmt.Stringer](summary, before string, entries []T, after string) diagnostics {
	if len(entries) == 0 {
		return nil
	}
	var lines strings.Builder
	for _, entry := range entries[:min(len(entries), maxListed)] {
		fmt.Fprintf(&lines, "  %s\n", entry)
	}
	if len(entries) > maxListed {
		fmt.Fprintf(&lines, "  (%d more)\n", len(entries)-maxListed)
	}
	return warning(summary, "%s\n\n%s\n%s", before, &lines, after)
}

// A pathWarning lists paths of one object between two texts. The first text is a format that takes the object.
type pathWarning struct{ summary, before, after string }

// about returns the warning, or none if there are no paths.
func (w pathWarning) about(ref kube.Ref, paths []tree.Path) diagnostics {
	return listWarning(w.summary, fmt.Sprintf(w.before, ref), paths, w.after)
}

var (
	changedSincePlan = pathWarning{
		"Later changes were left alone",
		"Others have changed these fields of %s since it was last refreshed:",
		"The rest was applied. The next plan shows them as drift, unless they are under ignore_changes.",
	}
	overwrites = pathWarning{
		"Apply changes more than the diff of manifest shows",
		"These fields of %s differ from the manifest, and the apply sets them back or removes them:",
		"To leave one as it is, list it in computed_fields.",
	}
	overwritesUnknown = pathWarning{
		"Apply overwrites changed values of a Secret",
		"These keys of %s may hold other values than were last applied. " +
			"The diff shows them as null, and the apply replaces or removes them:",
		"To leave one as it is, list it in ignore_changes or computed_fields.",
	}
	restoresOrder = pathWarning{
		"Items have changed places",
		"The items of these lists of %s are in another order than in the manifest, and the apply restores it:",
		"To leave a list as it is, list it in computed_fields.",
	}
	refills = pathWarning{
		"Computed lists are written whole",
		"These lists of %s are under computed_fields and are empty on the server, but the manifest changes them:",
		"The apply writes all of their items, also those that the diff shows as unchanged.",
	}
	remakes = pathWarning{
		"Removed items are written again",
		"These items of %s are under computed_fields and somebody has removed them, but the manifest changes them:",
		"The apply adds them again.",
	}
	leftToOthers = pathWarning{
		"Computed fields stay as they are",
		"The diff of %s shows these fields going back to the manifest's values, but they are now under computed_fields:",
		"The apply leaves them alone, and later plans do not show them.",
	}
)

// notRemoved warns of what has left the manifest since the state's, and is still in the server's answer.
func notRemoved(prior instance, manifest, answer tree.Value, manager string) diagnostics {
	parts := drift.NotRemoved(withKeysInData(manifest), withKeysInData(prior.manifest()), answer, manager)
	return listWarning("Removed fields stay on the server",
		fmt.Sprintf("These fields of %s are no longer in the manifest, but they stay, because other managers have set them too:", kube.RefOf(manifest)),
		parts, "Remove them through those managers, or with `kubectl edit`. "+
			"To change one from here instead, give it the value that you want in the manifest and set force_conflicts = true.")
}

// additions is the warning of strict_drift.
func additions(declared, live tree.Value, args arguments) diagnostics {
	options := drift.Options{Manager: args.manager, Ignored: append(inBothSections(args.computed), tree.Path{"status"})}
	return listWarning("Others have added to the object", fmt.Sprintf("%s has keys or items that the manifest does not:", kube.RefOf(declared)),
		drift.Additions(withKeysInData(declared), live, options),
		"An apply leaves them. Remove them, add them to the manifest, or list them in computed_fields. This warning comes from strict_drift.")
}

func renamed(ref kube.Ref) diagnostics {
	return warning("Object is deleted and created again",
		"This plan destroys one resource and creates another, and both are %s. If its address has only changed, keep the object with:\n\n%s", ref, movedBlock)
}

const movedBlock = "  moved {\n    from = OLD_ADDRESS\n    to   = NEW_ADDRESS\n  }"

func otherCluster(ref kube.Ref, was, is, found string) diagnostics {
	return warning("This may be another cluster", "%s was last applied at %s, but this run reached %s, where %s. "+
		"Check the provider's connection before you apply.", ref, was, is, found)
}

// serverWarnings passes on the Warning headers of an operation's requests.
func serverWarnings(about subject, collected *kube.Warnings) (diags diagnostics) {
	for _, text := range collected.Texts() {
		if isSecretRef(about.Ref) {
			return warning("Warning from Kubernetes", "The server has a warning about %s. It is withheld, because it may quote the Secret's values.", about.Ref)
		}
		diags = append(diags, warning("Warning from Kubernetes", "%s: %s", about.Ref, kube.NewRedactor(about.versions...).Text(text))...)
	}
	return diags
}
