package lockfile

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/checksum"
)

// Verify returns the binary of the package that `init` installed for this lock
// in a data folder, if a CLI would start it.
func (l Lock) Verify(dataDir string) (binary string, err error) {
	dir := filepath.Join(dataDir, "providers", filepath.FromSlash(l.Provider.String()), l.Version.Original(), runtime.GOOS+"_"+runtime.GOARCH)
	// It is a link if the package is in a plugin cache or an unpacked mirror.
	target, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", fmt.Errorf("version %s is not installed in %s", l.Version.Original(), dataDir)
	}
	// A CLI ignores hashes of other schemes. One of the zip archive counts, but never matches a folder.
	if slices.ContainsFunc(l.Hashes, func(hash string) bool { return strings.HasPrefix(hash, "h1:") || strings.HasPrefix(hash, "zh:") }) {
		matches, err := checksum.UserCache().Match(target, l.Hashes)
		if err != nil {
			return "", err
		}
		if !matches {
			return "", fmt.Errorf("the package in %s matches none of the checksums in %s", dir, Name)
		}
	}
	return Binary(dir, l.Provider.Type)
}

// Binary returns the file that a CLI takes for the provider in a package's folder.
func Binary(dir, providerType string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	prefix := "terraform-provider-" + providerType
	for _, entry := range entries {
		rest, ok := strings.CutPrefix(entry.Name(), prefix)
		if ok && !entry.IsDir() && (rest == "" || rest[0] == '_' || rest[0] == '.') {
			return filepath.Join(dir, entry.Name()), nil
		}
	}
	return "", fmt.Errorf("%s holds no program named %s", dir, prefix)
}
