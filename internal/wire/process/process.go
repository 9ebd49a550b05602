// Package process starts children that can be ended with all that they started, and
// gives the children of one process a folder to share.
package process

import "os/exec"

// A Starter starts a prepared command, and returns the function that waits for
// its end. It is the place to trace or wrap a provider.
type Starter func(cmd *exec.Cmd) (wait func() error, err error)

// Start is the plain Starter.
func Start(cmd *exec.Cmd) (wait func() error, err error) { return cmd.Wait, cmd.Start() }
