package target

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Prerequisite is an object that exists for the whole run.
type Prerequisite struct {
	*settings.Prerequisite
	Schema *schema.Resource
	Config scenario.Value
	State  cty.Value
}

// createPrerequisites creates those that the types need. If nothing may be applied,
// references still reach their configured values.
func (t *Target) createPrerequisites(ctx context.Context, config Config) error {
	var references []examples.Reference
	for _, typ := range t.Types {
		references = append(references, typ.References...)
	}
	created := map[*settings.Prerequisite]*Prerequisite{}
	for _, p := range config.Settings.Needed(references) {
		resource, err := t.Catalog.Resource(p.Type)
		if err != nil {
			return err
		}
		literal, err := config.Settings.Config(p, resource)
		state := cty.UnknownVal(resource.Type)
		switch {
		case errors.Is(err, examples.ErrNotCreated):
			// It depends on what another would compute, so all of it stays unknown.
			err = nil
		case err != nil:
		case config.Apply:
			config.Announce("creating " + p.Address())
			literal = t.markSecrets(literal)
			state, err = t.create(ctx, p.Address(), resource, literal)
			created[p] = &Prerequisite{Prerequisite: p, Schema: resource, Config: literal, State: state}
		default:
			t.addSecretsOf(literal)
			state, err = scenario.Decode(literal, resource.Object)
		}
		if err != nil {
			return err
		}
		config.Settings.Objects.Add(p.Address(), state, resource.Object, literal, config.Apply)
	}
	for _, typ := range t.Types {
		for _, p := range config.Settings.Needed(typ.References) {
			if created[p] != nil {
				typ.Prerequisites = append(typ.Prerequisites, created[p])
			}
		}
	}
	return nil
}

func (t *Target) create(ctx context.Context, address string, resource *schema.Resource, config scenario.Value) (cty.Value, error) {
	state, secrets, err := t.Engines[0].CreatePrerequisite(ctx, resource, config)
	t.Secrets = t.Secrets.With(secrets...)
	t.addSecretsOf(config)
	if err != nil {
		reason := printable.Line(printable.Abridge(t.Secrets.Text(err.Error()), 1000))
		return state, fmt.Errorf("the prerequisite %s could not be created: %s", address, reason)
	}
	return state, nil
}

// savedType returns the type of a saved finding, with its import template.
func (t *Target) savedType(file scenario.File) ([]*Type, error) {
	t.Secrets = t.Secrets.With(file.Scenario.Secrets()...)
	typ := t.newType(file.Scenario.Resource)
	_, err := typ.Schema()
	if err == nil && file.ImportID != "" {
		if typ.Settings.ImportID, err = engine.ImportID(file.ImportID); err != nil {
			err = fmt.Errorf("reading %s: %w", scenario.FileName, err)
		}
	}
	return []*Type{typ}, err
}

// prepareSaved creates a saved finding's prerequisites anew, and sets Saved to its
// scenario with the values that they have computed this time.
func (t *Target) prepareSaved(ctx context.Context, file scenario.File) error {
	t.Saved = file.Scenario
	prerequisites := slices.Clone(file.Prerequisites)
	for i := range prerequisites {
		p := prerequisites[i]
		resource, err := t.Catalog.Resource(p.Resource)
		if err != nil {
			return err
		}
		created, err := t.create(ctx, p.Address(), resource, p.Config)
		if err != nil {
			return err
		}
		state := scenario.FromCty(created).Masked(resource.Object)
		t.Saved = t.Saved.MapConfigs(func(_ int, config scenario.Value) scenario.Value { return p.Fill(config, state) })
		for later := i + 1; later < len(prerequisites); later++ {
			prerequisites[later].Config = p.Fill(prerequisites[later].Config, state)
		}
	}
	resource, err := t.Types[0].Schema()
	if err != nil {
		return err
	}
	for i, step := range t.Saved.Steps {
		if _, err := scenario.Decode(step.Config, resource.Object); err != nil {
			return fmt.Errorf("step %d does not fit this provider's schema: %w", i+1, err)
		}
	}
	return nil
}
