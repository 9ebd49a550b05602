package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/timetravel"
	"terraform.local/asplanned/internal/wire/plugin/locate"
	"terraform.local/asplanned/internal/wire/protocol"
)

// An OldVersion is the provider that the upgrade rule starts from.
type OldVersion struct {
	Provider locate.Provider
	Catalog  *protocol.Catalog

	config cty.Value
}

// A firstProcess is the one that gave the schema. The first engine takes it over,
// since a large provider takes seconds to start.
type firstProcess struct {
	provider *client.Provider
	home     string
}

// take returns the process once, and nil from then on.
func (f *firstProcess) take() *client.Provider {
	provider := f.provider
	f.provider = nil
	return provider
}

func (f *firstProcess) closeUnlessTaken() {
	if provider := f.take(); provider != nil {
		provider.Close()
	}
}

// locate also looks among the providers that are installed for the examples.
func (t *Target) locate(ctx context.Context, provider, buildDir string) (locate.Provider, error) {
	projects := []string{"."}
	if t.Options.Examples != "" {
		projects = append(projects, t.Options.Examples)
	}
	return locate.Find(ctx, provider, buildDir, projects...)
}

// readSchema sets Provider and Catalog.
func (t *Target) readSchema(ctx context.Context) (_ *firstProcess, err error) {
	if t.Provider, err = t.locate(ctx, t.Options.Provider, t.scratch); err != nil {
		return nil, err
	}
	home, err := t.TempDir("home-")
	if err != nil {
		return nil, err
	}
	provider, err := t.StartProvider(ctx, home)
	if err != nil {
		return nil, err
	}
	t.Catalog = provider.Catalog
	if len(t.Catalog.Resources()) == 0 {
		provider.Close()
		return nil, fmt.Errorf("%s has no resource types, so there is nothing to check", t.Options.Provider)
	}
	t.Provider.Name = cmp.Or(t.Provider.Name, t.typePrefix())
	return &firstProcess{provider: provider, home: home}, nil
}

// typePrefix returns what the provider's types start with, such as "aws".
func (t *Target) typePrefix() string {
	prefix, _, _ := strings.Cut(t.Catalog.Resources()[0], "_")
	return prefix
}

func (t *Target) readOldSchema(ctx context.Context, home string) (*OldVersion, error) {
	if !t.Options.Apply {
		return nil, errors.New("--from needs --apply, since the old version must create what the new one opens")
	}
	// A package of the same name must not be built over the new version.
	buildDir, err := t.TempDir("old-")
	if err != nil {
		return nil, err
	}
	provider, err := t.locate(ctx, t.Options.From, buildDir)
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	started, err := client.Start(ctx, t.launch(provider, home), nil)
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	started.Close()
	if !slices.ContainsFunc(started.Catalog.Resources(), t.Catalog.Has) {
		return nil, fmt.Errorf("--from: %s has no resource type in common with %s: give an earlier version of the same provider",
			t.Options.From, t.Options.Provider)
	}
	return &OldVersion{Provider: provider, Catalog: started.Catalog}, nil
}

// StartProvider starts the provider in a folder, without configuring it. With
// Options.TimeTravel its clock can be set.
func (t *Target) StartProvider(ctx context.Context, home string) (*client.Provider, error) {
	launch := t.launch(t.Provider, home)
	if t.Options.TimeTravel {
		launch.StartWithClock = startWithClock
	}
	return client.Start(ctx, launch, t.Catalog)
}

func startWithClock(cmd *exec.Cmd) (client.Clock, error) {
	clock, err := timetravel.Start(cmd)
	if err != nil {
		return nil, err
	}
	return clock, nil
}

func (t *Target) launch(provider locate.Provider, home string) client.Launch {
	return client.Launch{Binary: provider.Binary, Dir: home, Env: t.Environment(home), SocketDir: t.scratch, Limit: t.Policy.CallTimeout}
}

// cliVariables are the prefixes of the variables that could lead a CLI to real state.
var cliVariables = []string{"TF_CLI_", "TF_DATA_DIR=", "TF_WORKSPACE=", "TF_LOG", "TF_PLUGIN_CACHE", "TF_REATTACH", "TF_VAR_", "TF_ENCRYPTION="}

// Environment returns that of a provider, or of a CLI that starts one.
func (t *Target) Environment(home string) []string {
	if !t.Policy.RealTarget {
		return append(client.ScrubbedEnvironment(home), t.Options.Env...)
	}
	inherited := slices.DeleteFunc(append(os.Environ(), t.Options.Env...), func(entry string) bool {
		return slices.ContainsFunc(cliVariables, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	return append(inherited, "TMPDIR="+home)
}
