// Package cliconfig reads the CLI configuration of Terraform and OpenTofu: the
// files that each would load, merged as it would merge them.
package cliconfig

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"terraform.local/asplanned/internal/files/disk"
)

// A CLI is Terraform or OpenTofu, by the name of its program.
type CLI string

// The CLIs.
const (
	Terraform CLI = "terraform"
	OpenTofu  CLI = "tofu"
)

// FileVariable names the one file that a CLI loads in place of all others.
const FileVariable = "TF_CLI_CONFIG_FILE"

// ParseSource reads a provider's source address, with this CLI's defaults for the
// parts that are left out.
func (c CLI) ParseSource(source string) (tfaddr.Provider, error) {
	provider, err := tfaddr.ParseProviderSource(source)
	if err != nil {
		return provider, err
	}
	if !provider.HasKnownNamespace() {
		provider.Namespace = "hashicorp"
	}
	if c == OpenTofu && strings.Count(source, "/") < 2 {
		provider.Hostname = "registry.opentofu.org"
	}
	return provider, nil
}

// Dir returns the folder from which the CLI loads *.tfrc files. It need not exist.
func (c CLI) Dir() (string, error) {
	if runtime.GOOS == "windows" {
		appData, err := os.UserConfigDir()
		return filepath.Join(appData, "terraform.d"), err
	}
	home, err := homeDir()
	dir := filepath.Join(home, ".terraform.d")
	if xdg := os.Getenv("XDG_CONFIG_HOME"); c == OpenTofu && xdg != "" && !disk.Has(dir) {
		return filepath.Join(xdg, "opentofu"), nil
	}
	return dir, err
}

// homeDir falls back on the account's folder, as the CLIs do under a service manager that sets no HOME.
func homeDir() (string, error) {
	if home, err := os.UserHomeDir(); err == nil {
		return home, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", err
	}
	return account.HomeDir, nil
}

// OverridingFile returns the file that the environment names in place of all others, or "".
func OverridingFile() string { return cmp.Or(os.Getenv(FileVariable), os.Getenv("TERRAFORM_CONFIG")) }

// Files lists the files that the CLI loads, in its order.
func (c CLI) Files() []string {
	if only := OverridingFile(); only != "" {
		return existing(only)
	}
	candidates := existing(c.mainFileNames()...)
	return slices.Concat(candidates[:min(1, len(candidates))], c.DirFiles())
}

// AllFiles lists the files that either CLI loads.
func AllFiles() []string {
	files := Terraform.Files()
	for _, file := range OpenTofu.Files() {
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// mainFileNames lists the names that the main file may have. The first that exists counts.
func (c CLI) mainFileNames() []string {
	base, err := homeDir()
	terraformName, tofuName := ".terraformrc", ".tofurc"
	if runtime.GOOS == "windows" {
		base, err = os.UserConfigDir()
		terraformName, tofuName = "terraform.rc", "tofu.rc"
	}
	if err != nil {
		return nil
	}
	if c == Terraform {
		return []string{filepath.Join(base, terraformName)}
	}
	names := []string{filepath.Join(base, tofuName), filepath.Join(base, terraformName)}
	if xdg := os.Getenv("XDG_CONFIG_HOME"); xdg != "" && runtime.GOOS != "windows" {
		names = append(names, filepath.Join(xdg, "opentofu", "tofurc"))
	}
	return names
}

// DirFiles lists the configuration files in Dir, such as the credentials that `login` saves.
func (c CLI) DirFiles() []string {
	dir, err := c.Dir()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir) // a missing folder has no files
	var files []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".tfrc") || strings.HasSuffix(entry.Name(), ".tfrc.json") {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// ImpliedMirrors lists the user's own folders in which either CLI looks for
// providers as long as there is no provider_installation block.
func ImpliedMirrors() []string {
	dir, err := Terraform.Dir()
	if err != nil {
		return nil
	}
	mirrors := []string{filepath.Join(dir, "plugins")}
	parent := filepath.Dir(dir)
	xdg := os.Getenv("XDG_DATA_HOME")
	if xdg != "" {
		mirrors = append(mirrors, filepath.Join(xdg, "opentofu", "plugins"))
	}
	switch runtime.GOOS {
	case "windows":
		return append(mirrors, filepath.Join(parent, "HashiCorp", "Terraform", "plugins"))
	case "darwin":
		return append(mirrors, filepath.Join(parent, "Library", "Application Support", "io.terraform", "plugins"))
	default:
		return append(mirrors, filepath.Join(cmp.Or(xdg, filepath.Join(parent, ".local", "share")), "terraform", "plugins"))
	}
}

// DataDir returns the .terraform folder of a root module, or what TF_DATA_DIR puts in its place.
func DataDir(rootModule string) string {
	dir := cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(rootModule, dir)
}

func existing(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !disk.Has(name) })
}
