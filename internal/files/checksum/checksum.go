// Package checksum gives the "h1:" checksum of a provider's package, and does not read
// the package again while the file system vouches that its files are the very same.
//
// The proof is each file's device, inode, size, and times of modification and of change. No
// program can write to a file, or put another in its place, and leave all of those as they were.
// The cache holds checksums under digests of these, and nothing else. Losing it costs only time.
package checksum

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/dirhash"

	"terraform.local/asplanned/internal/files/atomicfile"
)

const (
	// mostEntries bounds the cache. An entry takes 47 bytes.
	mostEntries = 256
	// settled is the age from which a further write would show in a file's time of change. The
	// coarsest clock of the file systems that are trusted counts seconds.
	settled = 2 * time.Second
)

// A Cache is a folder of known checksums. The zero value keeps none.
type Cache struct{ Dir string }

// UserCache returns the one in the user's cache folder, or the zero Cache if there is no such folder.
func UserCache() Cache {
	dir, err := os.UserCacheDir()
	if err != nil || !filepath.IsAbs(dir) {
		return Cache{}
	}
	return Cache{Dir: filepath.Join(dir, "asplanned", "checksums")}
}

// Match reports whether the checksum of a folder is one of those allowed. A refusal never rests on the cache.
func (c Cache) Match(dir string, allowed []string) (bool, error) {
	entry := c.entryFor(dir)
	if entry != "" && isPrivate(c.Dir) {
		if known, err := os.ReadFile(entry); err == nil && slices.Contains(allowed, string(known)) {
			return true, nil
		}
	}
	sum, err := dirhash.HashDir(dir, "", dirhash.Hash1)
	if err != nil || !slices.Contains(allowed, sum) {
		return false, err
	}
	// A package that changed while it was read has another entry by now.
	if entry != "" && entry == c.entryFor(dir) {
		c.keep(entry, sum)
	}
	return true, nil
}

// entryFor names the cache's file for a folder as it is now. It returns "" if a change could go unnoticed.
func (c Cache) entryFor(dir string) string {
	names, err := dirhash.DirFiles(dir, "")
	if err != nil || c.Dir == "" {
		return ""
	}
	digest := sha256.New()
	for _, name := range names {
		identity, changed, ok := identify(filepath.Join(dir, name))
		if !ok || time.Since(changed) < settled {
			return ""
		}
		fmt.Fprintf(digest, "%q %s %d\n", name, identity, changed.UnixNano())
	}
	return filepath.Join(c.Dir, fmt.Sprintf("%x", digest.Sum(nil)))
}

// keep ignores errors, such as a home that cannot be written to.
func (c Cache) keep(entry, sum string) {
	if os.MkdirAll(c.Dir, 0o700) != nil || !isPrivate(c.Dir) {
		return
	}
	// Most entries of a full cache are of packages that are gone, and the others come back at their next use.
	if entries, _ := os.ReadDir(c.Dir); len(entries) >= mostEntries {
		for _, old := range entries {
			os.Remove(filepath.Join(c.Dir, old.Name()))
		}
	}
	_ = atomicfile.Write(entry, []byte(sum), 0o600)
}
