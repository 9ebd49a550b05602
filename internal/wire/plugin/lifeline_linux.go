package plugin

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// A lifeline is a pipe of which the provider holds the reading end. The kernel kills it when the last
// writing end is closed, so it dies with whichever process holds it then, and not with its parent.

// armLifeline reports whether this system can do that.
func armLifeline(reader *os.File) bool {
	_, signalErr := unix.FcntlInt(reader.Fd(), unix.F_SETSIG, int(unix.SIGKILL))
	_, flagErr := unix.FcntlInt(reader.Fd(), unix.F_SETFL, unix.O_ASYNC)
	return errors.Join(signalErr, flagErr) == nil
}

func tieLifeline(reader *os.File, pid int) error {
	_, err := unix.FcntlInt(reader.Fd(), unix.F_SETOWN, pid)
	return err
}
