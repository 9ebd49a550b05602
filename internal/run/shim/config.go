// Package shim is the shim that a CLI starts in place of a provider. It starts
// the real one, passes every call on, and records it:
//
//	CLI → mend → route → the locked provider, or ours
//
// Without mends and routes the provider gets the CLI's calls and no other, less those that package reuse spares it.
// Calls that it does not know pass as raw bytes, and so do the fields of known
// calls that it does not know.
package shim

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/wire/plugin"
)

// A Config is all that a shim needs to know. It lies beside the shim as JSON, so
// it must hold no secret. All paths are absolute.
type Config struct {
	// Address is the provider's full source address, and Type its last part.
	Address, Type string
	// Version is the locked one, and empty for a provider of the user's own dev_overrides.
	Version string
	// Binary is the real provider.
	Binary string
	// OurProvider is terraform-provider-asplanned. It is needed only with routes.
	OurProvider string

	// Command is the CLI's subcommand, such as "apply".
	Command string
	// Destroys is set if that is in the mode -destroy.
	Destroys bool
	Settings settings.File

	// CommandDir is for this one command of the CLI. Only the user may enter it, and it needs a short path.
	CommandDir string
	// Socket takes the shim's records.
	Socket string
	// KeeperSocket leads to the command's reuse.Keeper. It is empty if there is none.
	KeeperSocket string
	// Replays is set after InheritSchemas. The provider is then started only for another call than those.
	Replays bool

	// UnsetEnv names the variables that were set only for the CLI, and SetEnv holds
	// the NAME=VALUE entries that they replaced. With them the real provider gets the
	// environment that it would have had.
	UnsetEnv, SetEnv []string
}

const (
	configName = "asplanned-shim.json"
	shimPrefix = "terraform-provider-"
)

// Install makes dir a folder for dev_overrides, in which the program self is the shim.
func Install(dir, self string, config Config) error {
	encoded, err := json.Marshal(config)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, configName), encoded, 0o600), Link(self, filepath.Join(dir, shimPrefix+config.Type)))
}

// Link makes a program available under another name, to which it adds ".exe" on Windows.
func Link(program, name string) error {
	if runtime.GOOS != "windows" {
		return os.Symlink(program, name)
	}
	// A symbolic link needs a privilege there, and a hard link the same volume.
	content, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	return os.WriteFile(name+".exe", content, 0o700)
}

// IsShim reports whether a CLI has started this program as a provider.
func IsShim() bool {
	return plugin.StartedAsPlugin() && strings.HasPrefix(filepath.Base(os.Args[0]), shimPrefix)
}

func readConfig() (Config, error) {
	var config Config
	encoded, err := os.ReadFile(filepath.Join(filepath.Dir(os.Args[0]), configName))
	if err != nil {
		return config, err
	}
	return config, json.Unmarshal(encoded, &config)
}
