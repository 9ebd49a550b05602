package checksum

import "golang.org/x/sys/unix"

// keepsTimeOfChange is false for FAT, FUSE and network file systems, which make that time up or report an old one.
func keepsTimeOfChange(system *unix.Statfs_t) bool {
	return unix.ByteSliceToString(system.Fstypename[:]) == "apfs"
}
