//go:build unix

package checker

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// cpuTime counts this process and all its descendants that have ended.
func cpuTime(b *testing.B) time.Duration {
	var total time.Duration
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			b.Fatal(err)
		}
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// perCPUSecond returns the rate at which work gets through the lifecycles that
// it counts.
func perCPUSecond(b *testing.B, work func() int) float64 {
	before := cpuTime(b)
	lifecycles := work()
	return float64(lifecycles) / (cpuTime(b) - before).Seconds()
}

func nullConfig(step int) string {
	return fmt.Sprintf("resource \"null_resource\" \"example\" {\n  triggers = { a = \"%d\" }\n}\n", step)
}

// checkNull runs the whole command, with shrinking and confirmation. It returns
// the lifecycles, and the peak memory of the largest process.
func checkNull(b *testing.B, program string, budget time.Duration) (lifecycles int, peak int64) {
	cmd := exec.CommandContext(b.Context(), program, "check", binaryOf(b, tools.NullProvider),
		"--apply", "--budget", budget.String(), "--seed", "1", "--format", "json", "--out", b.TempDir())
	output, err := cmd.Output()
	var result report.Report
	if json.Unmarshal(output, &result) != nil || result.Lifecycles == 0 {
		b.Fatalf("%v\n%s", err, output)
	}
	return result.Lifecycles, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
}

// BenchmarkCheckerSpeed compares lifecycles per CPU second on null_resource. The
// plain CLI's `init` is not counted.
func BenchmarkCheckerSpeed(b *testing.B) {
	const peerLifecycles = 10
	program := clitest.Build(b, "cmd/asplanned")
	module := clitest.NewUntunedModule(b)
	module.MirrorOfficial(tools.NullProvider)
	module.Write("main.tf", nullConfig(1))
	module.Run("init")

	ours := perCPUSecond(b, func() int {
		lifecycles, _ := checkNull(b, program, 20*time.Second)
		return lifecycles
	})
	plain := perCPUSecond(b, func() int {
		for range peerLifecycles {
			for step := 1; step <= 2; step++ {
				module.Write("main.tf", nullConfig(step))
				module.Apply()
				module.ExpectEmptyPlan()
			}
			module.Run("destroy", "-auto-approve")
		}
		return peerLifecycles
	})
	b.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(filepath.Dir(module.Dir), "offline.tfrc"))
	framework := perCPUSecond(b, func() int {
		for range peerLifecycles {
			resource.UnitTest(acceptanceTest{b}, resource.TestCase{
				ExternalProviders: map[string]resource.ExternalProvider{"null": {Source: "hashicorp/null"}},
				Steps:             []resource.TestStep{{Config: nullConfig(1)}, {Config: nullConfig(2)}},
			})
		}
		return peerLifecycles
	})
	b.ReportMetric(ours, "lifecycles/cpu-s")
	b.ReportMetric(ours/plain, "x-plain-cli")
	b.ReportMetric(ours/framework, "x-plugin-testing")
}

// An acceptanceTest lets terraform-plugin-testing run inside a benchmark.
type acceptanceTest struct{ *testing.B }

func (acceptanceTest) Parallel() {}

// BenchmarkCheckerMemory compares the peak memory of a run with one ten times as
// long. No CLI is on PATH, since it would be the largest process.
func BenchmarkCheckerMemory(b *testing.B) {
	program := clitest.Build(b, "cmd/asplanned")
	b.Setenv("PATH", os.DevNull)
	_, short := checkNull(b, program, 5*time.Second)
	_, long := checkNull(b, program, 50*time.Second)
	b.ReportMetric(float64(long)/float64(short), "x-peak-memory")
}
