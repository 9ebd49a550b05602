package times_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// BenchmarkEmptyPlanOfRotations reports the median CPU time of the CLI and its
// provider. The two providers take turns, so that both meet the same load.
func BenchmarkEmptyPlanOfRotations(b *testing.B) {
	for _, size := range []struct{ resources, rounds int }{{1, 41}, {1000, 3}} {
		b.Run(fmt.Sprint(size.resources), func(b *testing.B) {
			config := rotating(fmt.Sprint("count = ", size.resources), "rotation_days = 30")
			official, ours := clitest.NewUntunedModule(b), clitest.NewUntunedModule(b)
			official.MirrorOfficial(tools.TimeProvider)
			official.Write("main.tf", config)
			ours.MirrorOurs()
			ours.Write("main.tf", cli.Requiring("time")+config)
			for _, m := range []*clitest.Module{official, ours} {
				m.Run("init")
				m.Apply()
			}
			var officialCPU, ourCPU []time.Duration
			for b.Loop() {
				for range size.rounds {
					officialCPU = append(officialCPU, official.ExpectEmptyPlan().CPU)
					ourCPU = append(ourCPU, ours.ExpectEmptyPlan().CPU)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(officialCPU), "official-cpu-s")
			b.ReportMetric(median(ourCPU), "our-cpu-s")
			b.ReportMetric(median(ourCPU)/median(officialCPU), "ours/official")
		})
	}
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}
