package launch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/files/memfile"
)

// The CLI gets its configuration by a path in TF_CLI_CONFIG_FILE, which its provisioners inherit. It reads
// that once, before it starts a provider. So the first shim puts a file without secrets in its place.
// These are the names in a command's folder.
const (
	configName = "cli.tfrc"
	// laterConfigName is the file that takes its place.
	laterConfigName = "later.tfrc"
	// secretsName is a link to the first configuration, if that is in memory.
	secretsName = "secrets"
)

func hasSecrets(config cliconfig.Config) bool {
	return !bytes.Equal(config.Render(), config.WithoutSecrets().Render())
}

// writeConfigs stores what the CLI reads at its start, and what any later reader gets.
func (p *preparation) writeConfigs(first, later cliconfig.Config) (err error) {
	if err := os.WriteFile(filepath.Join(p.dir, laterConfigName), later.WithoutSecrets().Render(), 0o600); err != nil {
		return err
	}
	// Elsewhere a file without a name must be inherited, which a wrapper written in Node or Python prevents.
	if runtime.GOOS != "linux" || !hasSecrets(first) {
		return os.WriteFile(filepath.Join(p.dir, configName), first.Render(), 0o600)
	}
	if p.secrets, err = memfile.NewWith(p.dir, first.Render()); err != nil {
		return err
	}
	return errors.Join(
		os.Symlink(p.secrets.Path(), filepath.Join(p.dir, configName)),
		os.Symlink(p.secrets.Path(), filepath.Join(p.dir, secretsName)),
	)
}

// admitCLI is called by each shim before it starts its provider.
func admitCLI(commandDir string) error {
	enclosing, ok := findEnclosingCLI()
	if ok && enclosing.CommandDir == commandDir && !isWorkingDir(enclosing.RootModule) {
		return fmt.Errorf("this provider was prepared for %s, but the CLI runs in another folder. "+
			"In a script or a provisioner, put `asplanned run --` before the CLI", enclosing.RootModule)
	}
	notePID(filepath.Dir(commandDir), cliPIDPrefix, os.Getppid())
	// Only the first shim succeeds.
	_ = os.Rename(filepath.Join(commandDir, laterConfigName), filepath.Join(commandDir, configName))
	if err := os.Truncate(filepath.Join(commandDir, secretsName), 0); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

func isWorkingDir(dir string) bool {
	want, wantErr := os.Stat(dir)
	got, gotErr := os.Stat(".")
	return wantErr == nil && gotErr == nil && os.SameFile(want, got)
}

func awaitsFirstShim(commandDir string) bool {
	return disk.HasEntry(filepath.Join(commandDir, laterConfigName))
}

func shimHasStarted(commandDir string) bool {
	return disk.HasEntry(filepath.Join(commandDir, configName)) && !awaitsFirstShim(commandDir)
}

// These start the names of empty files in a session's folder, which end with a process id.
const (
	// linkPIDPrefix is for a link that runs a CLI.
	linkPIDPrefix = "link-pid-"
	// cliPIDPrefix is for the parent of a shim. Behind a script or a version manager, that is not our own child.
	cliPIDPrefix = "cli-pid-"
)

func notePID(sessionDir, prefix string, pid int) {
	_ = os.WriteFile(filepath.Join(sessionDir, prefix+strconv.Itoa(pid)), nil, 0o600) // it is then not waited for
}

// livePIDs lists the noted processes that have not ended.
func livePIDs(sessionDir, prefix string) []int {
	entries, _ := os.ReadDir(sessionDir) // without the folder there is none
	var pids []int
	for _, entry := range entries {
		var pid int
		if _, err := fmt.Sscanf(entry.Name(), prefix+"%d", &pid); err == nil && isAlive(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}
