//go:build unix && !linux

package memfile

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// create removes the name of a new file at once, and lets children inherit it.
func create(dir string) (*File, error) {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return nil, err
	}
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETFD, 0)
	if err = errors.Join(err, os.Remove(file.Name())); err != nil {
		file.Close()
		return nil, err
	}
	return &File{file, fmt.Sprintf("/dev/fd/%d", file.Fd())}, nil
}

func remove(string) {}
