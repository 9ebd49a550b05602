package checksum

import "golang.org/x/sys/unix"

// keepsTimeOfChange is false for FAT, images, FUSE and network file systems, which make that time up or report an old one.
func keepsTimeOfChange(system *unix.Statfs_t) bool {
	const zfs = 0x2fc12fc1
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}
