// Package disk answers simple questions about files.
package disk

import "os"

// Has reports whether there is a file or a folder of a name. A link counts only if it leads to one.
func Has(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// HasEntry is Has, but also counts a link that leads nowhere.
func HasEntry(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
