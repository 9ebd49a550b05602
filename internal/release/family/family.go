// Package family knows which official provider each of our resource types comes
// from, for the programs that cannot link our provider.
package family

import (
	"maps"
	"slices"
)

// A Family is an official provider, by its name in the hashicorp namespace. That is also
// the name of the block of our provider's configuration that takes its settings, if it has any.
type Family string

// The families.
const (
	Time       Family = "time"
	Kubernetes Family = "kubernetes"
	AWS        Family = "aws"
)

var families = map[string]Family{
	"time_rotating": Time, "time_offset": Time, "time_static": Time, "time_sleep": Time,
	"kubernetes_manifest":      Kubernetes,
	"aws_autoscaling_schedule": AWS, "aws_s3_bucket_lifecycle_configuration": AWS,
}

var ignoredSettings = map[Family][]string{
	Kubernetes: {"ignore_annotations", "ignore_labels", "experiments"},
}

// Types lists our resource types in order.
func Types() []string { return slices.Sorted(maps.Keys(families)) }

// Of returns the family of one of our resource types, and "" for any other type.
func Of(resourceType string) Family { return families[resourceType] }

// Types lists the family's resource types in order.
func (f Family) Types() []string {
	return slices.DeleteFunc(Types(), func(name string) bool { return Of(name) != f })
}

// Ignores reports whether an argument or block of the official provider's
// configuration says nothing about where our resources live or how they behave.
func (f Family) Ignores(setting string) bool { return slices.Contains(ignoredSettings[f], setting) }
