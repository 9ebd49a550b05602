package process

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// Interrupt asks a started, isolated command to stop. Only Ctrl-Break can be sent to one
// process group, and a Go program takes it for Ctrl-C.
func Interrupt(cmd *exec.Cmd) error {
	return windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(cmd.Process.Pid))
}
