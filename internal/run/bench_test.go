package run

import (
	"slices"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

const rotations = `
resource "time_rotating" "r" {
  count         = 200
  rotation_days = 30
}`

func BenchmarkRunOf200Rotations(b *testing.B) {
	compareEmptyPlans(b, 5, tools.TimeProvider, "", rotations)
}

func BenchmarkRunOf200RotationsWithTenMends(b *testing.B) {
	compareEmptyPlans(b, 5, tools.TimeProvider, `
mend "time_rotating" "rfc3339" { equivalent = "timestamp" }
mend "time_rotating" "rotation_rfc3339" { equivalent = "timestamp" }
mend "time_rotating" "triggers" { equivalent = "empty" }
mend "time_rotating" "triggers" { equivalent = "case" }
mend "time_rotating" "year" { plan_unknown = true }
mend "time_rotating" "month" { plan_unknown = true }
mend "time_rotating" "day" { plan_unknown = true }
mend "time_rotating" "hour" { fill_unknown = true }
mend "time_rotating" "minute" { keep_known = true }
mend "time_rotating" "unix" { recompute_when = ["rotation_days"] }`, rotations)
}

func BenchmarkRunOfOneAWSResource(b *testing.B) {
	model := awsmodel.Start(awsmodel.Options{})
	b.Cleanup(model.Close)
	model.AddGroup("group", awsmodel.Region)
	compareEmptyPlans(b, 5, tools.AWSProvider, "", `provider "aws" {`+model.Arguments(awsmodel.Region)+`}

resource "aws_autoscaling_schedule" "s" {
  autoscaling_group_name = "group"
  scheduled_action_name  = "action"
  recurrence             = "0 10 * * SAT"
}`)
}

// compareEmptyPlans reports the median CPU time of all processes of an empty plan,
// with and without `asplanned run`. The two take turns, so that both meet the same load.
func compareEmptyPlans(b *testing.B, rounds int, provider tools.Tool, settings, configuration string) {
	plain := clitest.NewUntunedModule(b)
	plain.MirrorOfficial(provider)
	plain.Write("main.tf", configuration)
	plain.Write("asplanned.hcl", settings)
	plain.Run("init")
	plain.Apply()
	wrapped := runtest.Wrap(b, plain)
	clitest.ExpectText(b, wrapped.ExpectEmptyPlan(), overridesNotice)

	var plainCPU, wrappedCPU []time.Duration
	for b.Loop() {
		for range rounds {
			plainCPU = append(plainCPU, plain.ExpectEmptyPlan().CPU)
			wrappedCPU = append(wrappedCPU, wrapped.ExpectEmptyPlan().CPU)
		}
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(plainCPU), "plain-cpu-s")
	b.ReportMetric(median(wrappedCPU), "run-cpu-s")
	b.ReportMetric(median(wrappedCPU)/median(plainCPU), "run/plain")
}
