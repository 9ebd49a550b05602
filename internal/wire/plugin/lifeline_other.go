//go:build !linux

package plugin

import "os"

// armLifeline is false, so no provider is handed on. It could outlive all who know of it.
func armLifeline(*os.File) bool { return false }

func tieLifeline(*os.File, int) error { return nil }
