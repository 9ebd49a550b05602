package install

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/release"
)

// Platforms lists those for which there are release archives.
var Platforms = []Platform{"darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64", "windows_amd64", "windows_arm64"}

const (
	releasePrefix = "terraform-provider-" + release.Name + "_" + release.Version + "_"
	checksumsName = releasePrefix + "SHA256SUMS"
	// maxBinary is several times the provider's size.
	maxBinary = 512 << 20
)

// vendorDir returns the mirror that init searches first when it runs in dir.
func vendorDir(dir string) string { return filepath.Join(dir, "terraform.d", "plugins") }

// A Vendoring is the copies of the provider that a configuration is to carry.
// The zero value copies nothing.
type Vendoring struct {
	mirror string
	copies []vendoredCopy
}

type vendoredCopy struct {
	platform Platform
	origin   string
	binary   []byte
}

// PrepareVendoring finds the provider for each platform, or for this one if none
// is named. archives is a folder of release archives, or empty.
func PrepareVendoring(dir string, names []string, archives string) (Vendoring, error) {
	if len(names) == 0 {
		names = []string{string(ThisPlatform)}
	}
	v := Vendoring{mirror: vendorDir(dir)}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		c := vendoredCopy{platform: Platform(name)}
		var err error
		if c.binary, c.origin, err = findBinary(c.platform, archives); err != nil {
			return Vendoring{}, err
		}
		v.copies = append(v.copies, c)
	}
	return v, v.checkKeepsPlatforms()
}

// serves reports whether the mirror holds this version for a platform, or is about to.
func (v Vendoring) serves(platform Platform) bool {
	return disk.Has(Path(v.mirror, platform)) || slices.ContainsFunc(v.copies, func(c vendoredCopy) bool { return c.platform == platform })
}

// checkKeepsPlatforms refuses an upgrade after which some of the team would find no provider.
func (v Vendoring) checkKeepsPlatforms() error {
	var problems []error
	for _, version := range otherVersions(v.mirror) {
		for _, platform := range Platforms {
			if dir := filepath.Join(providerDir(v.mirror), version, string(platform)); disk.Has(dir) && !v.serves(platform) {
				problems = append(problems, fmt.Errorf("%s is vendored for %s, but %s would not be: add it to --platform, or delete %s",
					version, platform, release.Version, dir))
			}
		}
	}
	return errors.Join(problems...)
}

// Describe says where each copy comes from.
func (v Vendoring) Describe() []string {
	var lines []string
	for _, c := range v.copies {
		lines = append(lines, fmt.Sprintf("%s, from %s", Path(v.mirror, c.platform), c.origin))
	}
	return lines
}

// LockCommand records the checksum of every platform that the mirror holds or is
// about to. Left to init, the lock file would suit only the machine that ran it.
func (v Vendoring) LockCommand() string {
	command := "terraform providers lock -fs-mirror=terraform.d/plugins"
	for _, platform := range Platforms {
		if v.serves(platform) {
			command += " -platform=" + string(platform)
		}
	}
	return command + " " + release.Address
}

// GitCommands add the copies and the lock file to Git. On Windows Git sees no execute
// bit, and without one the runners of other systems could not start the provider.
func (v Vendoring) GitCommands() []string {
	return []string{
		"git add terraform.d/plugins .terraform.lock.hcl",
		`git add --chmod=+x "terraform.d/plugins/*/terraform-provider-` + release.Name + `_v*"`,
	}
}

// Write makes the copies. They are unpacked, as `install` leaves them, so that
// both have the same checksum.
func (v Vendoring) Write() error {
	for _, c := range v.copies {
		if _, err := Place(c.binary, v.mirror, c.platform); err != nil {
			return fmt.Errorf("cannot vendor the provider for %s: %w", c.platform, err)
		}
	}
	return nil
}

// findBinary returns the provider for a platform, and the file that it came from:
// its release archive in the folder archives, or else the installed provider.
func findBinary(platform Platform, archives string) (binary []byte, origin string, err error) {
	if !slices.Contains(Platforms, platform) {
		return nil, "", fmt.Errorf("there is no release for the platform %q: choose from %v", platform, Platforms)
	}
	name := releasePrefix + string(platform) + ".zip"
	if archives != "" {
		origin = filepath.Join(archives, name)
		if binary, err = unpack(origin, filepath.Base(Path("", platform))); errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s holds no %s: put that archive of release %s there", archives, name, release.Version)
		}
		return binary, origin, err
	}
	if u, err := currentUser(); err == nil {
		if origin = Path(u.impliedMirror(), platform); disk.Has(origin) {
			binary, err = os.ReadFile(origin)
			return binary, origin, err
		}
	}
	remedy := "name the folder that holds " + name + " with --from"
	if platform == ThisPlatform {
		remedy = "run `terraform-provider-asplanned install`, or " + remedy
	}
	return nil, "", fmt.Errorf("asplanned %s is not installed for %s: %s", release.Version, platform, remedy)
}

// unpack returns one file of an archive, having checked the archive against the
// list of checksums beside it, if there is one.
func unpack(archive, name string) ([]byte, error) {
	content, err := os.ReadFile(archive)
	if err != nil {
		return nil, err
	}
	damaged := func(cause string) error { return fmt.Errorf("%s is damaged (%s): fetch it again", archive, cause) }
	sums, err := os.ReadFile(filepath.Join(filepath.Dir(archive), checksumsName))
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, fmt.Errorf("cannot check %s against its checksum: %w", archive, err)
	case !strings.Contains(string(sums), fmt.Sprintf("%x  %s", sha256.Sum256(content), filepath.Base(archive))):
		return nil, damaged("it does not match " + checksumsName)
	}
	files, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, damaged(err.Error())
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, damaged(err.Error())
	}
	defer file.Close()
	binary, err := io.ReadAll(io.LimitReader(file, maxBinary+1))
	if err != nil {
		return nil, damaged(err.Error())
	}
	if len(binary) > maxBinary {
		return nil, damaged(fmt.Sprintf("%s is larger than %d MiB", name, maxBinary>>20))
	}
	return binary, nil
}

// Unvendor removes every version of the provider from the mirror of the
// configuration in dir, and the folders that this leaves empty.
func Unvendor(dir string) error {
	ours := providerDir(vendorDir(dir))
	if err := os.RemoveAll(ours); err != nil {
		return err
	}
	for parent := filepath.Dir(ours); parent != filepath.Clean(dir) && os.Remove(parent) == nil; {
		parent = filepath.Dir(parent)
	}
	return nil
}

// HasVendored reports whether the configuration in dir carries the provider.
func HasVendored(dir string) bool { return disk.Has(providerDir(vendorDir(dir))) }

// Available reports whether this machine has the provider in a mirror that init
// searches by itself when it runs in dir.
func Available(dir string) bool {
	u, err := currentUser()
	return disk.Has(Path(vendorDir(dir), ThisPlatform)) || err == nil && disk.Has(Path(u.impliedMirror(), ThisPlatform))
}
