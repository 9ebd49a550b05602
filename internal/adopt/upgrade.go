package adopt

import (
	"fmt"

	goversion "github.com/hashicorp/go-version"

	"terraform.local/asplanned/internal/files/lockfile"
	"terraform.local/asplanned/internal/release"
)

// oldLockedVersion returns the version of our provider in a lock file, if it is older than this release.
func oldLockedVersion(rootModule string) string {
	locks, _ := lockfile.Read(rootModule) // the CLI reports a damaged file
	for _, lock := range locks {
		if lock.Provider.String() == release.Address && lock.Version.LessThan(goversion.Must(goversion.NewSemver(release.Version))) {
			return lock.Version.Original()
		}
	}
	return ""
}

// upgradeAdvice is needed because a plain init keeps the locked version, also beside a newer one.
func (r Report) upgradeAdvice() string {
	locked := fmt.Sprintf("The lock file keeps this configuration on asplanned %s.", r.OldVersion)
	if r.Undo {
		return locked + " If init no longer finds that version, run:\n  terraform init -upgrade"
	}
	return locked + " To move it to " + release.Version + `:
  terraform-provider-asplanned install    # if it is vendored, repeat adopt --write --vendor instead
  terraform init -upgrade`
}
