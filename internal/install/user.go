package install

import (
	"os"
	"path/filepath"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/disk"
)

// A user is the one for whom the provider is installed.
type user struct {
	// configDir is the folder of the CLI configuration, which holds the implied mirror.
	configDir string
}

func currentUser() (user, error) {
	dir, err := cliconfig.Terraform.Dir()
	return user{configDir: dir}, err
}

func (u user) impliedMirror() string { return filepath.Join(u.configDir, "plugins") }

// displacedFiles lists the files, such as saved credentials, that OpenTofu stops
// reading once configDir is created.
func (u user) displacedFiles() []string {
	if disk.Has(u.configDir) {
		return nil
	}
	return cliconfig.OpenTofu.DirFiles()
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
