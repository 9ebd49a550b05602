package route

import (
	"strings"
	"testing"

	"terraform.local/asplanned/internal/settings"
)

func TestOnlyOurTypesOfTheOfficialProviderAreRouted(t *testing.T) {
	blocks := []settings.Route{{Pattern: "time_r*"}, {Pattern: "aws_*"}}
	for subject, want := range map[string]bool{
		"registry.terraform.io/hashicorp/time time_rotating":           true,
		"registry.opentofu.org/hashicorp/time time_rotating":           true,
		"registry.opentofu.org/opentofu/time time_rotating":            true,
		"registry.example.com/hashicorp/aws aws_autoscaling_schedule":  true,
		"registry.terraform.io/hashicorp/time time_static":             false,
		"registry.terraform.io/hashicorp/aws aws_instance":             false,
		"registry.terraform.io/acme/time time_rotating":                false,
		"registry.terraform.io/acme/aws aws_instance":                  false,
		"registry.terraform.io/hashicorp/aws time_rotating":            false,
		"terraform.local/asplanned/asplanned aws_autoscaling_schedule": false,
	} {
		address, resourceType, _ := strings.Cut(subject, " ")
		if got := Routed(blocks, address, resourceType); got != want {
			t.Errorf("%s: routed is %t", subject, got)
		}
	}
}
