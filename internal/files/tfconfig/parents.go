package tfconfig

import "path/filepath"

// DirAndParents lists an absolute dir and each folder above it, nearest first.
func DirAndParents(dir string) []string {
	dirs := []string{dir}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}
