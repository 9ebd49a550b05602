//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// Isolate gives a command a process group of its own. The terminal's Ctrl-C
// then does not reach it, so a provider can still delete what it created.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

// isIsolated reports whether this process was started as by Isolate.
func isIsolated() bool { return syscall.Getpgrp() == syscall.Getpid() }

// EndWithParent leaves a command in our process group, where it can use the
// terminal. On Linux it is ended when we are killed.
func EndWithParent(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	dieWithParent(cmd.SysProcAttr)
}

// Kill ends a started, isolated command and its descendants.
func Kill(cmd *exec.Cmd) {
	// It fails only if none of them is left.
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
}
