package process

import (
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// Isolate gives a command a process group of its own. The console's Ctrl-C then
// does not reach it, so a provider can still delete what it created.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// isIsolated reports whether this process was started as by Isolate.
func isIsolated() bool {
	return windows.RtlGetCurrentPeb().ProcessParameters.ProcessGroupId == windows.GetCurrentProcessId()
}

// EndWithParent does nothing: only Linux offers it.
func EndWithParent(*exec.Cmd) {}

// Kill ends a started, isolated command and its descendants.
func Kill(cmd *exec.Cmd) {
	// Holding the handle keeps the id from being reused. These fail only if the
	// process is gone already.
	_ = cmd.Process.WithHandle(func(uintptr) {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	})
	_ = cmd.Process.Kill()
}
