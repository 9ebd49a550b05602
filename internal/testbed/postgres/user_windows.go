package postgres

import (
	"syscall"

	"terraform.local/asplanned/internal/testbed/tools"
)

// leaveRoot changes nothing, because Windows has no root.
func leaveRoot(string) (bin string, user syscall.SysProcAttr, err error) {
	return tools.PostgreSQL.BinDir(), user, nil
}
