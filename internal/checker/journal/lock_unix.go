//go:build unix

package journal

import (
	"errors"
	"os"
	"syscall"
)

// lock holds until the file is closed or its process dies. A file system
// without locks is not a reason to refuse a run.
func lock(file *os.File) error {
	if errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return ErrInUse
	}
	return nil
}
