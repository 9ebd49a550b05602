package run

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/clitest"
)

// A cost is what one command took, with all the processes below it.
type cost struct {
	wall, cpu time.Duration
	// ownCPU is the part of asplanned and its shims, as last sampled.
	ownCPU time.Duration
	// memory is the peak of the sum over the processes, in bytes. It leaves out the pages of program files, which they share.
	memory int
}

// measure runs a command that must end with that exit code.
func measure(b *testing.B, m *clitest.Module, exitCode int, args ...string) (c cost) {
	b.Helper()
	var output bytes.Buffer
	cmd := m.Command(b.Context(), args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	tree := processTree{program: clitest.Build(b, "cmd/asplanned"), ownCPU: map[string]time.Duration{}}
	began := time.Now()
	must(b, cmd.Start())
	tree.members = map[string]bool{strconv.Itoa(cmd.Process.Pid): true}
	ended := make(chan time.Time)
	go func() {
		_ = cmd.Wait() // the exit code is checked below
		ended <- time.Now()
	}()
	for c.wall == 0 {
		select {
		case end := <-ended:
			c.wall = end.Sub(began)
		case <-time.After(25 * time.Millisecond):
			c.memory = max(c.memory, tree.sample())
		}
	}
	if got := cmd.ProcessState.ExitCode(); got != exitCode {
		b.Fatalf("%q ended with %d, want %d:\n%.5000s", args, got, exitCode, &output)
	}
	if m.Wrapper != nil && strings.Contains(output.String(), "not wrapped") {
		b.Fatalf("%.5000s", &output)
	}
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	for _, used := range tree.ownCPU {
		c.ownCPU += used
	}
	return c
}

// A processTree follows the descendants of a process in /proc. Its maps go by pid.
type processTree struct {
	// program is asplanned.
	program string
	// members is false for the machine's other processes.
	members map[string]bool
	ownCPU  map[string]time.Duration
}

// sample returns the memory that the processes now hold.
func (tree *processTree) sample() (memory int) {
	const parentField, userField, systemField, tick = 1, 11, 12, 10 * time.Millisecond
	proc, _ := os.Open("/proc")
	defer proc.Close()
	pids, _ := proc.Readdirnames(0) // in rising order, so a parent comes first
	for _, pid := range pids {
		if isMember, known := tree.members[pid]; known && !isMember {
			continue
		}
		stat := procFields(pid, "stat")
		if len(stat) <= systemField || !tree.members[pid] && !tree.members[stat[parentField]] {
			tree.members[pid] = tree.members[pid] && len(stat) == 0
			continue
		}
		tree.members[pid] = true
		if pages := procFields(pid, "statm"); len(pages) > 2 {
			memory += (number(pages[1]) - number(pages[2])) * os.Getpagesize()
		}
		if program, _ := os.Readlink("/proc/" + pid + "/exe"); program == tree.program {
			tree.ownCPU[pid] = time.Duration(number(stat[userField])+number(stat[systemField])) * tick
		}
	}
	return memory
}

// procFields returns the fields of a process's file, after its name if it has one. A process that has ended has none.
func procFields(pid, file string) []string {
	content, _ := os.ReadFile("/proc/" + pid + "/" + file)
	return strings.Fields(string(content[bytes.LastIndexByte(content, ')')+1:]))
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// turns holds the costs of a subject and of its peer, turn by turn.
type turns struct{ peer, subject []cost }

func (t *turns) add(peer, subject cost) {
	t.peer, t.subject = append(t.peer, peer), append(t.subject, subject)
}

func median(numbers []float64) float64 { return slices.Sorted(slices.Values(numbers))[len(numbers)/2] }

// report gives the peer's median, and the median of the ratios to it.
func (t *turns) report(b *testing.B, peerUnit, ratioUnit string, of func(cost) float64) {
	var peers, ratios []float64
	for i, peer := range t.peer {
		peers, ratios = append(peers, of(peer)), append(ratios, of(t.subject[i])/of(peer))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(peers), peerUnit)
	b.ReportMetric(median(ratios), ratioUnit)
}

func (t *turns) reportAgainstPlain(b *testing.B) {
	t.report(b, "plain-wall-s", "x-wall", func(c cost) float64 { return c.wall.Seconds() })
	t.report(b, "plain-cpu-s", "x-cpu", func(c cost) float64 { return c.cpu.Seconds() })
	t.report(b, "plain-MB", "x-memory", func(c cost) float64 { return float64(c.memory) / 1e6 })
}
