//go:build !linux && !darwin

package checksum

import "time"

// identify vouches for no file. On Windows a program can set all of a file's times.
func identify(string) (identity string, changed time.Time, ok bool) { return "", time.Time{}, false }

func isPrivate(string) bool { return false }
