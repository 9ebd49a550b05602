package launch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/lockfile"
)

// A provider is one that the CLI would start.
type provider struct {
	address tfaddr.Provider
	// version is empty for a provider of the user's own dev_overrides.
	version string
	binary  string
}

// findProviders returns the providers to wrap. An override turns off the CLI's own
// checks, so one that would fail them is left out, and the CLI gives its own error.
func (p *preparation) findProviders(config cliconfig.Config) ([]provider, error) {
	locks, err := lockfile.Read(p.RootModule)
	if err != nil {
		return nil, fmt.Errorf("cannot read the lock file: %w", err)
	}
	reattached, err := p.reattachedProviders()
	if err != nil {
		return nil, err
	}
	overrides := p.userOverrides(config)
	locks = slices.DeleteFunc(locks, func(lock lockfile.Lock) bool {
		return reattached[lock.Provider] || overrides[lock.Provider.String()] != ""
	})
	providers := p.verifyLocked(locks)
	for _, source := range slices.Sorted(maps.Keys(overrides)) {
		// The CLI complains of an invalid address, and of a missing binary if it needs that.
		address, err := p.CLI.Name.ParseSource(source)
		if err != nil || reattached[address] {
			continue
		}
		if binary, err := p.overridingBinary(overrides[source], address); err == nil {
			providers = append(providers, provider{address: address, binary: binary})
		}
	}
	return providers, nil
}

// overridingBinary finds the provider in the folder of an override. Terraform expands variables
// in that since 1.9, and OpenTofu does not.
func (p *preparation) overridingBinary(dir string, address tfaddr.Provider) (string, error) {
	if p.CLI.Name == cliconfig.Terraform {
		if binary, err := lockfile.Binary(absolute(p.RootModule, os.ExpandEnv(dir)), address.Type); err == nil {
			return binary, nil
		}
	}
	return lockfile.Binary(absolute(p.RootModule, dir), address.Type)
}

// userOverrides returns the user's dev_overrides, with each valid address written in full.
func (p *preparation) userOverrides(config cliconfig.Config) map[string]string {
	overrides := map[string]string{}
	if config.Installation == nil {
		return overrides
	}
	for source, dir := range config.Installation.DevOverrides {
		if address, err := p.CLI.Name.ParseSource(source); err == nil {
			source = address.String()
		}
		overrides[source] = dir
	}
	return overrides
}

func (p *preparation) verifyLocked(locks []lockfile.Lock) []provider {
	binaries, problems := make([]string, len(locks)), make([]error, len(locks))
	var hashing sync.WaitGroup
	for i, lock := range locks {
		hashing.Go(func() { binaries[i], problems[i] = lock.Verify(p.DataDir) })
	}
	var constraints lockfile.Constraints
	if p.Invocation.checksConstraints(p.RootModule) {
		constraints = lockfile.ReadConstraints(p.CLI.Name, p.RootModule, p.DataDir)
	}
	hashing.Wait()

	var providers []provider
	for i, lock := range locks {
		problem := cmp.Or(problems[i], constraints.Check(lock))
		if problem == nil {
			providers = append(providers, provider{address: lock.Provider, version: lock.Version.Original(), binary: binaries[i]})
			continue
		}
		notice := fmt.Sprintf("%s is not wrapped: %v", lock.Provider.ForDisplay(), problem)
		say(p.start.Stderr, "%s", notice)
		if changesBehaviour(p.Settings) {
			p.mustFail = fmt.Sprintf("%s\nSo it ran without the routes and mends in %s. Run `%s init`",
				notice, p.Settings.Name, p.CLI.Name)
		}
	}
	return providers
}

// reattachedProviders returns those that are already running, as under a debugger.
func (p *preparation) reattachedProviders() (map[tfaddr.Provider]bool, error) {
	var sources map[string]json.RawMessage
	_ = json.Unmarshal([]byte(os.Getenv("TF_REATTACH_PROVIDERS")), &sources) // the CLI complains if it is not valid
	reattached := map[tfaddr.Provider]bool{}
	for _, source := range slices.Sorted(maps.Keys(sources)) {
		address, err := p.CLI.Name.ParseSource(source)
		if err != nil {
			continue
		}
		if p.settingsConcern(address) {
			return nil, fmt.Errorf("%s is in TF_REATTACH_PROVIDERS, and so cannot be wrapped", address.ForDisplay())
		}
		say(p.start.Stderr, "%s is not wrapped: it is in TF_REATTACH_PROVIDERS", address.ForDisplay())
		reattached[address] = true
	}
	return reattached, nil
}

// settingsConcern reports whether a route or a mend may be meant for a provider.
func (p *preparation) settingsConcern(address tfaddr.Provider) bool {
	var patterns []string
	for _, block := range p.Settings.Routes {
		patterns = append(patterns, block.Pattern)
	}
	for _, block := range p.Settings.Mends {
		patterns = append(patterns, block.Type)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool { return HasPrefixOf(pattern, address.Type) })
}

// HasPrefixOf reports whether a pattern of resource types starts as those of a provider
// do, which for google-beta is with "google".
func HasPrefixOf(pattern, providerType string) bool {
	prefix, _, _ := strings.Cut(providerType, "-")
	firstWord, _, _ := strings.Cut(pattern, "_")
	matches, _ := path.Match(firstWord, prefix)
	return matches
}
