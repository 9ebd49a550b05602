//go:build unix

package process

import (
	"os"
	"os/exec"
)

// Interrupt asks a started, isolated command to stop, as Ctrl-C would.
func Interrupt(cmd *exec.Cmd) error { return cmd.Process.Signal(os.Interrupt) }
