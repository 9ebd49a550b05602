//go:build compare

package checker

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// ownPeak plans a few scenarios, and returns the most memory that the checker
// has held, in MB. It asks while the process runs, since what the system tells
// afterwards includes the provider.
func ownPeak(t *testing.T, arguments ...string) (peak float64) {
	t.Helper()
	arguments = append([]string{"check", "--scenarios", "20", "--seed", "1", "--out", t.TempDir()}, arguments...)
	cmd := exec.CommandContext(t.Context(), clitest.Build(t, "cmd/asplanned"), arguments...)
	var output strings.Builder
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), fakeAWSEnvironment...), &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, field, _ := strings.Cut(string(status), "VmHWM:")
		var kibibytes float64
		if _, err := fmt.Sscan(field, &kibibytes); err != nil {
			break // a process that has ended has no such line
		}
		peak = kibibytes * 1024 / 1e6
		time.Sleep(5 * time.Millisecond)
	}
	err := cmd.Wait()
	// So short a search may be incomplete, which has the exit code of an error.
	if cmd.ProcessState.ExitCode() > 1 && !strings.Contains(output.String(), "\nIncomplete. ") || peak == 0 {
		t.Fatalf("%v\n%s", err, &output)
	}
	return peak
}

func TestCompareCheckerLoadsAHugeSchemaInLittleMemory(t *testing.T) {
	const most = 300
	small := ownPeak(t, binaryOf(t, tools.NullProvider))
	huge := ownPeak(t, binaryOf(t, tools.AWSProvider), writeExample(t, "schedule.tf", awsBlock(t, awsmodel.Options{})), "--disposable")
	t.Logf("%.0f MB with %s, and %.0f MB with %s", small, tools.NullProvider, huge, tools.AWSProvider)
	if huge-small > most {
		t.Errorf("the schema adds %.0f MB, and may add %d", huge-small, most)
	}
}
