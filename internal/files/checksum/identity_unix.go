//go:build linux || darwin

package checksum

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// identify describes the file that a name leads to, and returns the time of its last change.
func identify(name string) (identity string, changed time.Time, ok bool) {
	var file unix.Stat_t
	var system unix.Statfs_t
	if unix.Stat(name, &file) != nil || unix.Statfs(name, &system) != nil || !keepsTimeOfChange(&system) {
		return "", time.Time{}, false
	}
	return fmt.Sprint(file.Dev, file.Ino, file.Size, file.Mtim.Nano()), time.Unix(file.Ctim.Unix()), true
}

// isPrivate reports whether only the user can have written to a folder.
func isPrivate(dir string) bool {
	var info unix.Stat_t
	return unix.Lstat(dir, &info) == nil && int(info.Uid) == os.Geteuid() && info.Mode&0o077 == 0
}
