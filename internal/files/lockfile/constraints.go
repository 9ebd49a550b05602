package lockfile

import (
	"fmt"
	"slices"

	goversion "github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"terraform.local/asplanned/internal/files/cliconfig"
)

// Constraints are the versions that the modules of a configuration ask for.
type Constraints map[tfaddr.Provider][]string

// Check returns an error if a locked version is not one that the configuration
// allows, as after an edit that `init -upgrade` has not followed.
func (c Constraints) Check(lock Lock) error {
	for _, text := range c[lock.Provider] {
		constraint, err := goversion.NewConstraint(text)
		// A pre-release can only have been selected by its exact version, which other modules' ranges need not name.
		if err == nil && !constraint.Check(lock.Version) && !constraint.Check(lock.Version.Core()) {
			return fmt.Errorf("the locked version %s does not meet the configuration's constraint %q", lock.Version.Original(), text)
		}
	}
	return nil
}

// ReadConstraints reads a root module and the installed modules that it calls.
func ReadConstraints(cli cliconfig.CLI, rootModule, dataDir string) Constraints {
	constraints := Constraints{}
	for _, m := range readModules(cli, rootModule, dataDir) {
		m.addTo(constraints, cli)
	}
	return constraints
}

func (m module) addTo(constraints Constraints, cli cliconfig.CLI) {
	add := func(localName, version string) {
		provider, err := m.provider(cli, localName)
		if err == nil && version != "" && !slices.Contains(constraints[provider], version) {
			constraints[provider] = append(constraints[provider], version)
		}
	}
	for localName, version := range m.versions {
		add(localName, version)
	}
	for key, version := range m.blockVersions {
		add(key[0], version)
	}
}
