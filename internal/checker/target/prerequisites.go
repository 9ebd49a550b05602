package target

import (
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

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
