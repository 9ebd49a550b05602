package lockfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
	goversion "github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"terraform.local/asplanned/internal/files/cliconfig"
)

// Constraints are the versions that the modules of a configuration ask for.
type Constraints map[tfaddr.Provider][]string

// Check returns an error if a locked version is not one that the configuration
// allows, as after an edit that `init -upgrade` has not followed.
//
// It uses the CLIs' own library, for which "~> 2" ends before 2.1. All modules' constraints are
// read as one, since a pre-release needs only one of them to name it.
func (c Constraints) Check(lock Lock) error {
	if len(c[lock.Provider]) == 0 {
		return nil
	}
	all := strings.Join(c[lock.Provider], ", ")
	// The CLIs check the syntax in the same way first. It keeps out numbers on which the other library panics.
	if _, err := goversion.NewConstraint(all); err != nil {
		return fmt.Errorf("the configuration's constraint %q is not valid", all)
	}
	wanted, wantedErr := constraints.ParseRubyStyleMulti(all)
	locked, lockedErr := versions.ParseVersion(lock.Version.Original())
	if wantedErr != nil || lockedErr != nil || !versions.MeetingConstraints(wanted).Has(locked) {
		return fmt.Errorf("the locked version %s does not meet the configuration's constraint %q",
			lock.Version.Original(), all)
	}
	return nil
}

// ReadConstraints reads a root module and the installed modules that it calls.
func ReadConstraints(cli cliconfig.CLI, rootModule, dataDir string) Constraints {
	all := Constraints{}
	for _, m := range readModules(cli, rootModule, dataDir) {
		m.addTo(all, cli)
	}
	return all
}

func (m module) addTo(all Constraints, cli cliconfig.CLI) {
	add := func(localName, version string) {
		provider, err := m.provider(cli, localName)
		if err == nil && version != "" && !slices.Contains(all[provider], version) {
			all[provider] = append(all[provider], version)
		}
	}
	for localName, version := range m.versions {
		add(localName, version)
	}
	for key, version := range m.blockVersions {
		add(key[0], version)
	}
}
