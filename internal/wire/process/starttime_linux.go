package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// startTime returns the ticks from boot to a process's start. As a time of day it would
// not be the same for each reader, since the time of the boot moves with the clock.
func startTime(pid int) (int64, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	// It is field 22 in proc_pid_stat(5). Field 2 is a name in brackets, which may hold anything.
	const index = 22 - 3
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= index {
		return 0, fmt.Errorf("the status of process %d has no start time", pid)
	}
	return strconv.ParseInt(fields[index], 10, 64)
}
