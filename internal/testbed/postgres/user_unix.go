//go:build unix

package postgres

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"terraform.local/asplanned/internal/testbed/tools"
)

// nobody is the user and the group that own nothing.
const nobody = 65534

// leaveRoot returns the folder of programs to run, and the user to run them as. PostgreSQL
// refuses root, so under root it gives dir to nobody, with an installation of its own:
// the cache is in root's home, which no other user may enter.
func leaveRoot(dir string) (bin string, user syscall.SysProcAttr, err error) {
	if os.Geteuid() != 0 {
		return tools.PostgreSQL.BinDir(), user, nil
	}
	prefix := filepath.Join(dir, "prefix")
	user.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	err = errors.Join(tools.PostgreSQL.InstallIn(prefix), os.Chown(dir, nobody, nobody))
	return filepath.Join(prefix, "bin"), user, err
}
