// Package lockfile reads .terraform.lock.hcl, and finds the installed packages
// that it allows.
package lockfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	goversion "github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"terraform.local/asplanned/internal/files/hclfile"
)

// Name is the lock file's name in a root module.
const Name = ".terraform.lock.hcl"

// A Lock is the selection of one provider.
type Lock struct {
	Provider tfaddr.Provider
	Version  *goversion.Version
	Hashes   []string
}

// Read returns the locks of a root module, and none if it has no lock file.
func Read(rootModule string) ([]Lock, error) {
	name := filepath.Join(rootModule, Name)
	content, err := hclfile.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parse(content, name)
}

// fileSchema lets pass what a later CLI may add. A CLI that does not know it refuses the file itself.
type fileSchema struct {
	Providers []struct {
		Source  string   `hcl:"source,label"`
		Version string   `hcl:"version"`
		Hashes  []string `hcl:"hashes,optional"`
		Rest    hcl.Body `hcl:",remain"`
	} `hcl:"provider,block"`
	Rest hcl.Body `hcl:",remain"`
}

func parse(content []byte, name string) ([]Lock, error) {
	file, diags := hclfile.Parse(content, name)
	if diags.HasErrors() {
		return nil, diags
	}
	var decoded fileSchema
	if diags := gohcl.DecodeBody(file.Body, nil, &decoded); diags.HasErrors() {
		return nil, diags
	}
	var locks []Lock
	for _, block := range decoded.Providers {
		if err := tfaddr.ValidateProviderAddress(block.Source); err != nil {
			return nil, fmt.Errorf("%s: %q is not a valid provider address", name, block.Source)
		}
		provider := tfaddr.MustParseProviderSource(block.Source)
		version, err := goversion.NewSemver(block.Version)
		if err != nil {
			return nil, fmt.Errorf("%s: %q is not a valid version of %s", name, block.Version, provider)
		}
		if slices.ContainsFunc(locks, func(l Lock) bool { return l.Provider == provider }) {
			return nil, fmt.Errorf("%s: %s is locked twice", name, provider)
		}
		locks = append(locks, Lock{Provider: provider, Version: version, Hashes: block.Hashes})
	}
	return locks, nil
}
