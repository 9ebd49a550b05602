//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a new file the owner of the one it replaces, which matters
// when root works on a mounted checkout. Others may not give files away, and
// then own the new file as they would after a save in most editors.
func keepOwner(staged *os.File, original fs.FileInfo) {
	if stat, ok := original.Sys().(*syscall.Stat_t); ok {
		_ = staged.Chown(int(stat.Uid), int(stat.Gid))
	}
}
