package manifest_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/clitest"
)

// turns is how often each subject of a benchmark is measured. They take turns, so
// that a busy moment falls on all of them.
const turns = 7

// medianRatio returns the median of the ratios of the times that were taken in the same turn.
func medianRatio(a, b []time.Duration) float64 {
	var ratios []float64
	for i := range min(len(a), len(b)) {
		ratios = append(ratios, a[i].Seconds()/b[i].Seconds())
	}
	return slices.Sorted(slices.Values(ratios))[len(ratios)/2]
}

// measure runs a command that must succeed, and returns its CPU time and the
// peak memory of its providers.
func measure(b *testing.B, m *clitest.Module, args ...string) (cpu time.Duration, memoryMB float64) {
	var output bytes.Buffer
	cmd := m.Command(b.Context(), args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	must(b, cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				b.Fatalf("%v: %v\n%s", args, err, output.Bytes()[max(0, output.Len()-4000):])
			}
			return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), memoryMB
		case <-time.After(50 * time.Millisecond):
			memoryMB = max(memoryMB, peakOfProviders(cmd.Process.Pid))
		}
	}
}

// peakOfProviders reads Linux's /proc, and gives 0 elsewhere. A process may end
// while it is being read, so errors are passed over.
func peakOfProviders(parent int) (megabytes float64) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			// Between fork and exec, a child still has the CLI's memory.
			if program, _ := os.ReadFile("/proc/" + child + "/cmdline"); !bytes.Contains(program, []byte("terraform-provider-")) {
				continue
			}
			status, _ := os.ReadFile("/proc/" + child + "/status")
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			var kibibytes float64
			if _, err := fmt.Sscan(peak, &kibibytes); err == nil {
				megabytes = max(megabytes, kibibytes*1024/1e6)
			}
		}
	}
	return megabytes
}
