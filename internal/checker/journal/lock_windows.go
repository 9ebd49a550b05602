package journal

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// lock holds until the file is closed or its process dies. A file system
// without locks is not a reason to refuse a run.
func lock(file *os.File) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	if errors.Is(windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped)), windows.ERROR_LOCK_VIOLATION) {
		return ErrInUse
	}
	return nil
}
