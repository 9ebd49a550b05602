// Package family knows which official provider each of our resource types comes
// from, for the programs that cannot link our provider.
package family

import (
	"maps"
	"slices"
)

// A Family is an official provider, by its name in the hashicorp namespace. If it
// has settings, a block of that name in our provider's configuration takes them.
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

// Types lists our resource types in order.
func Types() []string { return slices.Sorted(maps.Keys(families)) }

// Of returns the family of one of our resource types, and "" for any other type.
func Of(resourceType string) Family { return families[resourceType] }

// Ignores reports whether an argument or block of the official provider's
// configuration says nothing about where our resources live or how they behave.
func (f Family) Ignores(setting string) bool {
	return f == Kubernetes && slices.Contains([]string{"ignore_annotations", "ignore_labels", "experiments"}, setting)
}
