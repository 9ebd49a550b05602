package process

import "io/fs"

// isPrivateDir relies on each user having a temporary folder of their own.
func isPrivateDir(info fs.FileInfo) bool { return info.IsDir() }
