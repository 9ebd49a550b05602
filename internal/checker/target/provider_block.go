package target

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/scenario"
)

// readProviderConfig sets the provider block, and decodes it for both versions.
func (t *Target) readProviderConfig(config Config, set *examples.Set) (err error) {
	if t.Policy.RealTarget {
		if err := t.findProviderBlock(config, set); err != nil {
			return err
		}
	}
	literal := scenario.Object(nil)
	if t.ProviderBlock != nil {
		literal = t.ProviderBlock.Config
	}
	if t.providerConfig, err = scenario.Decode(literal, t.Catalog.Provider); err != nil {
		return fmt.Errorf("the provider needs a configuration: %w.\n%s", err, t.configurationHint())
	}
	if t.Old != nil {
		if t.Old.config, err = scenario.Decode(literal, t.Old.Catalog.Provider); err != nil {
			return fmt.Errorf("--from: the provider block does not suit the old version: %w", err)
		}
	}
	return nil
}

func (t *Target) configurationHint() string {
	if t.Policy.RealTarget {
		return "Check the provider block among the examples, and the environment"
	}
	return "It is given no configuration and no credentials unless you add --disposable, with a provider block among the examples"
}

// findProviderBlock looks among the examples for a check. A replay or a sweep must
// have a block if the earlier run had one, or it might reach another account.
func (t *Target) findProviderBlock(config Config, set *examples.Set) error {
	switch {
	case config.Saved != nil:
		advice := ": put it into " + filepath.Join(config.Out, "provider.tf")
		return t.findEarlierProviderBlock([]string{config.Out, config.Examples}, config.Saved.Examples, advice)
	case config.Journal != nil:
		return t.findEarlierProviderBlock(nil, config.Journal.Run.Examples, "")
	default:
		return t.takeProviderBlock(set, config.Examples)
	}
}

// findEarlierProviderBlock tries the preferred folders, and then the one in which the
// earlier run found its block. That is empty if it had none.
func (t *Target) findEarlierProviderBlock(preferred []string, earlier, advice string) error {
	for _, dir := range append(preferred, earlier) {
		if dir == "" {
			continue
		}
		load := examples.Load
		if _, err := os.Stat(filepath.Join(dir, scenario.FileName)); err == nil {
			load = examples.LoadFinding
		}
		set, err := load(dir)
		if errors.Is(err, fs.ErrNotExist) && earlier != "" {
			break
		}
		if err != nil {
			return err
		}
		set.UseEnvironment(t.Options.LookupEnv)
		if err := t.takeProviderBlock(set, dir); err != nil || t.ProviderBlock != nil {
			return err
		}
	}
	if earlier == "" {
		return nil
	}
	return fmt.Errorf("the provider block that the run used is no longer in %s%s", earlier, advice)
}

func (t *Target) takeProviderBlock(set *examples.Set, dir string) error {
	block, err := set.Provider(t.Catalog.Provider, t.Provider.Name, t.typePrefix())
	if block == nil {
		return err
	}
	t.ProviderBlock, t.Secrets = block, t.Secrets.With(credentialsIn(block.Config)...)
	t.ProviderBlockDir, err = filepath.Abs(dir)
	return err
}

// credentialsIn lists the secrets of a provider block. Not every provider marks
// its credentials as sensitive, so their names count too.
func credentialsIn(config scenario.Value) []string {
	var values []string
	config.Walk(func(path scenario.Path, v scenario.Value) {
		if v.Kind == scenario.String && (v.Secret || redact.IsCredentialName(path.String())) {
			values = append(values, v.Text)
		}
		values = append(values, redact.PasswordIn(v.Text))
	})
	return values
}
