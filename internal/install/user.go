package install

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// A user is where Terraform and OpenTofu look for one user's settings.
type user struct {
	// configDir holds the implied mirror and *.tfrc files.
	configDir string
	// mainFiles are the names that the CLIs' main settings file may have.
	mainFiles []string
	// xdgDir is what OpenTofu takes for configDir as long as that does not exist.
	xdgDir string
}

func currentUser() (user, error) {
	if runtime.GOOS == "windows" {
		appData, err := os.UserConfigDir()
		return user{
			configDir: filepath.Join(appData, "terraform.d"),
			mainFiles: []string{filepath.Join(appData, "terraform.rc"), filepath.Join(appData, "tofu.rc")},
		}, err
	}
	home, err := os.UserHomeDir()
	u := user{
		configDir: filepath.Join(home, ".terraform.d"),
		mainFiles: []string{filepath.Join(home, ".terraformrc"), filepath.Join(home, ".tofurc")},
	}
	if xdg := os.Getenv("XDG_CONFIG_HOME"); xdg != "" {
		u.xdgDir = filepath.Join(xdg, "opentofu")
		if !exists(u.mainFiles[0]) && !exists(u.mainFiles[1]) {
			u.mainFiles = append(u.mainFiles, filepath.Join(u.xdgDir, "tofurc"))
		}
	}
	return u, err
}

func (u user) impliedMirror() string { return filepath.Join(u.configDir, "plugins") }

// settingsFiles lists the CLI configuration files in force. Some may not exist.
func (u user) settingsFiles() []string {
	if only := cmp.Or(os.Getenv("TF_CLI_CONFIG_FILE"), os.Getenv("TERRAFORM_CONFIG")); only != "" {
		return []string{only}
	}
	return append(tfrcFiles(u.configDir), u.mainFiles...)
}

// displacedFiles lists the settings, such as saved credentials, that OpenTofu
// stops reading once configDir is created.
func (u user) displacedFiles() []string {
	if u.xdgDir == "" || exists(u.configDir) {
		return nil
	}
	return tfrcFiles(u.xdgDir)
}

func tfrcFiles(dir string) []string {
	entries, _ := os.ReadDir(dir) // no folder, no files
	var files []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".tfrc") || strings.HasSuffix(name, ".tfrc.json") {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
