package install

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"terraform.local/asplanned/internal/files/atomicfile"
	"terraform.local/asplanned/internal/release"
)

// A Platform is an operating system and an architecture, as Terraform spells
// them: "linux_amd64".
type Platform string

// ThisPlatform is the one that this program runs on.
const ThisPlatform = Platform(runtime.GOOS + "_" + runtime.GOARCH)

// providerDir is the folder of a mirror that holds one folder for each version.
func providerDir(mirror string) string {
	return filepath.Join(mirror, release.Host, release.Namespace, release.Name)
}

// Path returns where a mirror holds this version of the provider.
func Path(mirror string, platform Platform) string {
	name := "terraform-provider-" + release.Name + "_v" + release.Version
	if strings.HasPrefix(string(platform), "windows_") {
		name += ".exe"
	}
	return filepath.Join(providerDir(mirror), release.Version, string(platform), name)
}

// An Outcome says what Place found in the mirror.
type Outcome int

// The outcomes of Place.
const (
	Added Outcome = iota
	Unchanged
	// Replaced means another build of the same version, and so another checksum.
	Replaced
)

// Place puts a provider binary into a mirror, with the licence notices that must go with it.
// Whenever it is interrupted, the mirror holds either the old binary or the new one, whole.
func Place(binary []byte, mirror string, platform Platform) (Outcome, error) {
	outcome, err := placeBinary(binary, mirror, platform)
	if err != nil {
		return outcome, err
	}
	// Beside the platforms' folders, init neither reads the file nor counts it in a checksum.
	notices := filepath.Join(providerDir(mirror), release.Version, release.NoticesName)
	if present, _ := os.ReadFile(notices); string(present) == release.Notices {
		return outcome, nil
	}
	return outcome, atomicfile.Write(notices, []byte(release.Notices), 0o644)
}

func placeBinary(binary []byte, mirror string, platform Platform) (Outcome, error) {
	target := Path(mirror, platform)
	outcome := Added
	if present, err := os.ReadFile(target); err == nil {
		if bytes.Equal(present, binary) {
			return Unchanged, os.Chmod(target, 0o755)
		}
		outcome = Replaced
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return outcome, err
	}
	// Not staged beside the target: Terraform checksums every file in that folder.
	err := atomicfile.WriteVia(providerDir(mirror), target, binary, 0o755)
	if err != nil {
		// init would take an empty folder for an installed version.
		os.Remove(filepath.Dir(target))
		os.Remove(filepath.Dir(filepath.Dir(target)))
	}
	return outcome, err
}

// otherVersions lists the versions that a mirror holds beside this one.
func otherVersions(mirror string) []string {
	entries, _ := os.ReadDir(providerDir(mirror)) // no folder, no versions
	var versions []string
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != release.Version {
			versions = append(versions, entry.Name())
		}
	}
	return versions
}
