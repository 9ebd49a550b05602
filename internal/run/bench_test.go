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

func BenchmarkRunOf200Rotations(b *testing.B) {
	compareEmptyPlans(b, 5, tools.TimeProvider, `
resource "time_rotating" "r" {
  count         = 200
  rotation_days = 30
}`)
}

func BenchmarkRunOfOneAWSResource(b *testing.B) {
	model := awsmodel.Start(awsmodel.Options{})
	b.Cleanup(model.Close)
	model.AddGroup("group", awsmodel.Region)
	compareEmptyPlans(b, 5, tools.AWSProvider, `provider "aws" {`+model.Arguments(awsmodel.Region)+`}

resource "aws_autoscaling_schedule" "s" {
  autoscaling_group_name = "group"
  scheduled_action_name  = "action"
  recurrence             = "0 10 * * SAT"
}`)
}

// compareEmptyPlans reports the median CPU time of all processes of an empty plan,
// with and without `asplanned run`. The two take turns, so that both meet the same load.
func compareEmptyPlans(b *testing.B, rounds int, provider tools.Tool, configuration string) {
	plain := clitest.NewUntunedModule(b)
	plain.MirrorOfficial(provider)
	plain.Write("main.tf", configuration)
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
