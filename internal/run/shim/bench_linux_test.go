package shim

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
)

// BenchmarkShimMemory compares a shim's peak memory after ten times as many creates,
// each with another configuration and each judged.
func BenchmarkShimMemory(b *testing.B) {
	const creates = 1000
	s := startShim(b)
	pid := regexp.MustCompile(`"Pid":(\d+)`).FindStringSubmatch(must(s.Attachment("")))[1]
	made := 0
	peakAfter := func(total int) float64 {
		for ; made < total; made++ {
			s.create(b, fmt.Sprint("thing-", made))
		}
		peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(must(os.ReadFile("/proc/" + pid + "/status")))[1]
		return must(strconv.ParseFloat(string(peak), 64)) / 1024
	}
	few, many := peakAfter(creates), peakAfter(10*creates)
	b.ReportMetric(few, "MB")
	b.ReportMetric(many/few, "x-for-10x-calls")
}
