package repro

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"sync"

	goversion "github.com/hashicorp/go-version"

	"terraform.local/asplanned/internal/wire/schema"
)

// A Finder looks for CLIs, and asks each for its version only once. It is safe for
// concurrent use, and its zero value is ready.
type Finder struct {
	mu       sync.Mutex
	versions map[string]*goversion.Version
}

// Find returns the first terraform or tofu on PATH that can run a reproduction,
// with a name such as "terraform 1.15.5". base gives all but the binary, and dir
// is a scratch folder.
func (f *Finder) Find(ctx context.Context, r Repro, base CLI, dir string) (CLI, string, error) {
	reason := errors.New("neither terraform nor tofu is on PATH")
	for _, program := range []string{"terraform", "tofu"} {
		var err error
		if base.Binary, err = exec.LookPath(program); err != nil {
			continue
		}
		switch version, oldest := f.version(ctx, base, dir), r.oldestCLI(); {
		case version == nil:
			reason = fmt.Errorf("%s does not report its version", base.Binary)
		case version.Core().LessThan(goversion.Must(goversion.NewVersion(oldest))):
			reason = fmt.Errorf("%s is older than %s", base.Binary, oldest)
		default:
			return base, program + " " + version.String(), nil
		}
	}
	return CLI{}, "", reason
}

// version returns nil if the CLI does not report one.
func (f *Finder) version(ctx context.Context, cli CLI, dir string) *goversion.Version {
	f.mu.Lock()
	defer f.mu.Unlock()
	if known := f.versions[cli.Binary]; known != nil {
		return known
	}
	var about struct {
		Version *goversion.Version `json:"terraform_version"`
	}
	// Warnings about the CLI's own configuration would make the JSON invalid.
	env, err := emptyCLIConfig(dir)
	if err != nil {
		return nil
	}
	result, err := cli.run(ctx, dir, []string{env}, "version", "-json")
	if err != nil || json.Unmarshal([]byte(result.Output), &about) != nil {
		return nil
	}
	if f.versions == nil {
		f.versions = map[string]*goversion.Version{}
	}
	f.versions[cli.Binary] = about.Version
	return about.Version
}

func (r Repro) oldestCLI() string {
	switch {
	case r.NeedsIdentities || r.Scenario.Import && r.ImportBy.Identity != "":
		return "1.12"
	case slices.ContainsFunc(r.Resource.Fields, func(f *schema.Field) bool { return f.Contains(func(f *schema.Field) bool { return f.WriteOnly }) }):
		return "1.11"
	case r.Scenario.Import:
		return "1.7" // the first with for_each in an import block
	default:
		return "1.4" // the first with terraform_data
	}
}
