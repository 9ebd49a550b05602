//go:build !linux || !amd64

package timetravel

import "os/exec"

// Supported returns ErrUnsupported where Start cannot work.
func Supported() error { return ErrUnsupported }

// Start returns ErrUnsupported, and starts nothing.
func Start(*exec.Cmd) (*Clock, error) { return nil, ErrUnsupported }
