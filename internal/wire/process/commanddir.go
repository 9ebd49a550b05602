package process

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// CommandDirVariable is set by a program that stands between a CLI and a provider. It
// names the folder that CommandDir is to return.
const CommandDirVariable = "ASPLANNED_COMMAND_DIR"

// CommandDir returns a private folder that all providers of one command of a CLI
// share, and no other command. parent is the id of the process that started ours.
//
// No provider knows that it is the command's last, so each removes the folders of
// commands that have ended.
func CommandDir(parent int) (string, error) {
	if dir := os.Getenv(CommandDirVariable); dir != "" {
		return dir, nil
	}
	if isIsolated() {
		return "", errors.New("the checker has started this process, and not a CLI")
	}
	return commandDir(parent)
}

func commandDir(cli int) (string, error) {
	name, err := uniqueName(cli)
	if err != nil {
		return "", err
	}
	root := filepath.Join(os.TempDir(), fmt.Sprint("asplanned-commands-", max(os.Getuid(), 0)))
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	if info, err := os.Lstat(root); err != nil || !isPrivateDir(info) {
		return "", fmt.Errorf("%s is not a folder that only this user can enter", root)
	}
	removeEnded(root)
	dir := filepath.Join(root, name)
	return dir, os.MkdirAll(dir, 0o700)
}

// uniqueName tells a running process from each earlier one that had its id.
func uniqueName(pid int) (string, error) {
	started, err := startTime(pid)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d-%d", pid, started), nil
}

// removeEnded leaves what it cannot remove to the next command.
func removeEnded(root string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		id, _, _ := strings.Cut(entry.Name(), "-")
		pid, err := strconv.Atoi(id)
		if err != nil {
			continue
		}
		if running, _ := uniqueName(pid); running != entry.Name() {
			_ = os.RemoveAll(filepath.Join(root, entry.Name()))
		}
	}
}
