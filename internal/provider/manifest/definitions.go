package manifest

import (
	"strings"
	"sync"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// changingDefinitions are the API groups for which this run has planned a
// CustomResourceDefinition. What the server says of their objects now may not
// hold when their turn comes. It only ever softens a diagnostic or allows a
// retry, so no plan depends on it.
type changingDefinitions struct{ groups sync.Map }

// anyGroup is noted for a manifest that is too unknown to tell.
const anyGroup = "*"

func (d *changingDefinitions) note(manifest tree.Value) {
	kind, group := manifest.Get("kind"), manifest.Get("spec", "group")
	switch {
	case kind.Kind() != tree.Unknown && kind.Text() != "CustomResourceDefinition":
	case group.Kind() == tree.Unknown:
		d.groups.Store(anyGroup, true)
	default:
		d.groups.Store(group.Text(), true)
	}
}

func (d *changingDefinitions) mayChange(ref kube.Ref) bool {
	_, named := d.groups.Load(ref.Group())
	_, unnamed := d.groups.Load(anyGroup)
	// The group of a definition has a dot in it.
	return strings.Contains(ref.Group(), ".") && (named || unnamed)
}
