//go:build !linux

package cluster

import "os/exec"

// endWithParent has no means outside Linux.
func endWithParent(*exec.Cmd) {}
