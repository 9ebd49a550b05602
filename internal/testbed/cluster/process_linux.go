package cluster

import (
	"os/exec"
	"runtime"
	"syscall"
)

// endWithParent keeps a test that panics or times out from leaving a server
// behind. The kernel watches the starting thread, so the calling goroutine must
// live as long as the command.
func endWithParent(cmd *exec.Cmd) {
	runtime.LockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
