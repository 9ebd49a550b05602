//go:build !linux

package reuse

import (
	"net"
	"os"
)

// Only on Linux can a provider be detached, so here there are no spares.

func sendFiles(*net.UnixConn, []*os.File) error { return nil }

func receiveFiles(*net.UnixConn) ([]*os.File, error) { return nil, nil }

func adoptOrphans(bool) {}

func reap(int) {}
