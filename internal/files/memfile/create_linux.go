package memfile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// create keeps the file in memory. A child opens it through /proc, so no process inherits it.
func create(string) (*File, error) {
	descriptor, err := unix.MemfdCreate("asplanned", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("cannot make a file in memory: %w", err)
	}
	return &File{os.NewFile(uintptr(descriptor), "memory"), fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), descriptor)}, nil
}

func remove(string) {}
