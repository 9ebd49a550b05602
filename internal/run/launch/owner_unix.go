//go:build unix

package launch

import (
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// othersCanWrite reports whether anybody can change a file but root, this user and the owner of a module's folder.
func othersCanWrite(path, module string) bool {
	moduleInfo, moduleErr := os.Stat(module)
	isTrusted := func(info fs.FileInfo) bool {
		owner := ownerOf(info).Uid
		return owner == 0 || int(owner) == os.Geteuid() || moduleErr == nil && owner == ownerOf(moduleInfo).Uid
	}
	link, linkErr := os.Lstat(path)
	file, err := os.Stat(path)
	if linkErr != nil || err != nil {
		return false // reading it fails too
	}
	const byGroup, byAll = 0o020, 0o002
	return !isTrusted(link) || !isTrusted(file) ||
		file.Mode()&byAll != 0 || file.Mode()&byGroup != 0 && !hasPrivateGroup(file)
}

func ownerOf(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

// hasPrivateGroup reports whether a file's group is its owner's own. Many systems let that one write by default.
func hasPrivateGroup(info fs.FileInfo) bool {
	owner, ownerErr := user.LookupId(strconv.Itoa(int(ownerOf(info).Uid)))
	group, groupErr := user.LookupGroupId(strconv.Itoa(int(ownerOf(info).Gid)))
	return ownerErr == nil && groupErr == nil && owner.Username == group.Name
}
