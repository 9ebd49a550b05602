package checker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/progress"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/printable"
	"terraform.local/asplanned/internal/schema"
)

// A prerequisite is an object that exists for the whole run.
type prerequisite struct {
	resource *schema.Resource
	config   scenario.Value
	state    cty.Value
}

// references lists what the examples and the settings of a type mention.
func (s *session) references(resourceType string) []examples.Reference {
	return slices.Concat(s.examples.References(resourceType), s.settings.References(resourceType))
}

// providePrerequisites creates those that the types need. If nothing may be
// applied, it lets references reach at least their configured values.
func (s *session) providePrerequisites(ctx context.Context, types []string, options Options) error {
	var references []examples.Reference
	for _, name := range types {
		references = append(references, s.references(name)...)
	}
	s.prerequisites = map[*settings.Prerequisite]prerequisite{}
	for _, p := range s.settings.Needed(references) {
		resource, err := s.catalog.Resource(p.Type)
		if err != nil {
			return err
		}
		config, err := s.settings.Config(p, resource)
		state := cty.UnknownVal(resource.Type)
		switch {
		case errors.Is(err, examples.ErrNotCreated):
			err = nil
		case err != nil:
		case s.Apply:
			options.Progress(progress.State{Phase: "creating " + p.Address()})
			config = markSecrets(s.secrets, config)
			state, err = s.create(ctx, p.Address(), resource, config)
			s.prerequisites[p] = prerequisite{resource, config, state}
		default:
			s.secrets = s.secrets.With(scenario.Applying(p.Type, config).Secrets()...)
			state, err = scenario.Decode(config, resource.Object)
		}
		if err != nil {
			return err
		}
		s.settings.Objects.Add(p.Address(), state, resource.Object, config, s.Apply)
	}
	return nil
}

func (s *session) create(ctx context.Context, address string, resource *schema.Resource, config scenario.Value) (cty.Value, error) {
	state, seen, err := s.engines[0].Keep(ctx, resource, config)
	s.secrets = s.secrets.With(append(seen, scenario.Applying(resource.Name, config).Secrets()...)...)
	if err != nil {
		return state, fmt.Errorf("the prerequisite %s could not be created: %s", address, printable.Line(printable.Abridge(s.secrets.Text(err.Error()), 1000)))
	}
	return state, nil
}

// recreate makes a saved finding's prerequisites anew, and returns its scenario
// with what they have computed this time.
func (s *session) recreate(ctx context.Context, file scenario.File) (scenario.Scenario, error) {
	played, waiting := file.Scenario, slices.Clone(file.Prerequisites)
	for i := range waiting {
		p := waiting[i]
		resource, err := s.catalog.Resource(p.Resource)
		if err != nil {
			return played, err
		}
		created, err := s.create(ctx, p.Address(), resource, p.Config)
		if err != nil {
			return played, err
		}
		state := scenario.FromCty(created).Masked(resource.Object)
		played = played.MapConfigs(func(_ int, config scenario.Value) scenario.Value { return p.Fill(config, state) })
		for later := i + 1; later < len(waiting); later++ {
			waiting[later].Config = p.Fill(waiting[later].Config, state)
		}
	}
	return played, nil
}

// deletePrerequisites comes after all other deletes, and takes the newest first.
func (s *session) deletePrerequisites(ctx context.Context) (err error) {
	for _, entry := range slices.Backward(deletable(s.journal)) {
		if entry.Prerequisite && ctx.Err() == nil {
			err = errors.Join(err, s.deleteEntry(ctx, s.engines[0], entry))
		}
	}
	return err
}
