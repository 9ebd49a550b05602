package manifest

import (
	"fmt"
	"strings"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// The warnings that say what a diff cannot. They name paths and merge keys, and no other value.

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

func changedSincePlan(ref kube.Ref, paths []tree.Path) diagnostics {
	return listWarning("Later changes were left alone", fmt.Sprintf("Others have changed these fields of %s since it was last refreshed:", ref), paths,
		"The rest was applied. The next plan shows them as drift, unless they are under ignore_changes.")
}

func overwrites(ref kube.Ref, paths []tree.Path) diagnostics {
	return listWarning("Apply changes more than the diff of manifest shows",
		fmt.Sprintf("These fields of %s differ from the manifest, and the apply sets them back or removes them:", ref), paths,
		"To leave one as it is, list it in computed_fields.")
}

func restoresOrder(ref kube.Ref, paths []tree.Path) diagnostics {
	return listWarning("Items have changed places",
		fmt.Sprintf("The items of these lists of %s are in another order than in the manifest, and the apply restores it:", ref), paths,
		"To leave a list as it is, list it in computed_fields.")
}

func refills(ref kube.Ref, paths []tree.Path) diagnostics {
	return listWarning("Computed lists are written whole",
		fmt.Sprintf("These lists of %s are under computed_fields and are empty on the server, but the manifest changes them:", ref), paths,
		"The apply writes all of their items, also those that the diff shows as unchanged.")
}

func leftToOthers(ref kube.Ref, paths []tree.Path) diagnostics {
	return listWarning("Computed fields stay as they are",
		fmt.Sprintf("The diff of %s shows these fields going back to the manifest's values, but they are now under computed_fields:", ref), paths,
		"The apply leaves them alone, and later plans do not show them.")
}

// A foreignPart prints as its path and its managers.
type foreignPart drift.ForeignPart

func (p foreignPart) String() string {
	path := p.Path.String()
	if !p.Key.IsNull() {
		path += "[" + p.Key.String() + "]"
	}
	return fmt.Sprintf("%s, set by %q", path, strings.Join(p.Managers, ", "))
}

func printable(parts []drift.ForeignPart) []foreignPart {
	printed := make([]foreignPart, len(parts))
	for i, part := range parts {
		printed[i] = foreignPart(part)
	}
	return printed
}

// notRemoved warns of what has left the manifest since the state's, and is still in the server's answer.
func notRemoved(prior instance, manifest, answer tree.Value, manager string) diagnostics {
	parts := drift.NotRemoved(withKeysInData(manifest), withKeysInData(prior.manifest()), answer, manager)
	return listWarning("Removed fields stay on the server",
		fmt.Sprintf("These fields of %s are no longer in the manifest, but they stay, because other managers have set them too:", kube.RefOf(manifest)),
		printable(parts), "Remove them through those managers, or with `kubectl edit`. "+
			"To change one from here instead, give it the value that you want in the manifest and set force_conflicts = true.")
}

// additions is the warning of strict_drift.
func additions(declared, live tree.Value, args arguments) diagnostics {
	options := drift.Options{Manager: args.manager, Ignored: append(inBothSections(args.computed), tree.Path{"status"})}
	return listWarning("Others have added to the object", fmt.Sprintf("%s has keys or items that the manifest does not:", kube.RefOf(declared)),
		printable(drift.Additions(withKeysInData(declared), live, options)),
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
