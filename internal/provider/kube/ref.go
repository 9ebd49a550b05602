package kube

import (
	"strings"

	"terraform.local/asplanned/internal/provider/tree"
)

// A Ref names one object. Namespace is empty for a cluster-scoped one.
type Ref struct {
	APIVersion, Kind, Namespace, Name string
}

// RefOf returns the name that a manifest or an object carries. A part that is
// missing or unknown is empty.
func RefOf(object tree.Value) Ref {
	return Ref{
		APIVersion: object.Get("apiVersion").Text(),
		Kind:       object.Get("kind").Text(),
		Namespace:  object.Get("metadata", "namespace").Text(),
		Name:       object.Get("metadata", "name").Text(),
	}
}

// Group returns the API group, which is empty for the core group.
func (r Ref) Group() string {
	if group, _, ok := strings.Cut(r.APIVersion, "/"); ok {
		return group
	}
	return ""
}

// Version returns the API version without its group.
func (r Ref) Version() string { return strings.TrimPrefix(r.APIVersion, r.Group()+"/") }

// String returns the ref as a message shows it: "Deployment default/web".
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}
