package manifest

import (
	"strings"
	"sync"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// changingDefinitions is what this run does to CustomResourceDefinitions. The
// server's answer about a custom resource may differ once its definition is applied. It
// only ever softens a diagnostic or allows a retry, so no plan depends on it.
type changingDefinitions struct {
	groups  sync.Map // with a definition that is planned to change
	deleted sync.Map // by groupKind
}

type groupKind struct{ group, kind string }

const definitionKind = "CustomResourceDefinition"

// anyGroup is noted for a manifest that is too unknown to tell.
const anyGroup = "*"

func (d *changingDefinitions) note(manifest tree.Value) {
	kind, group := manifest.Get("kind"), manifest.Get("spec", "group")
	switch {
	case kind.Kind() != tree.Unknown && kind.Text() != definitionKind:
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

func (d *changingDefinitions) noteDeleted(object tree.Value) {
	if object.Get("kind").Text() == definitionKind {
		d.deleted.Store(groupKind{object.Get("spec", "group").Text(), object.Get("spec", "names", "kind").Text()}, true)
	}
}

// deletedKindOf reports whether the object went with a definition that this run deleted.
func (d *changingDefinitions) deletedKindOf(ref kube.Ref) bool {
	_, ok := d.deleted.Load(groupKind{ref.Group(), ref.Kind})
	return ok
}
