package target

import (
	"context"
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/scenario"
)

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
