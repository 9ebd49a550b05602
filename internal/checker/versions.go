package checker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/plugin/locate"
	"terraform.local/asplanned/internal/protocol"
)

// An oldVersion is the provider that the upgrade rule starts from.
type oldVersion struct {
	provider locate.Provider
	catalog  *protocol.Catalog
	config   cty.Value
}

// openOld finds the old version and reads its schema.
func (s *session) openOld(ctx context.Context, projects []string) error {
	if !s.Apply {
		return errors.New("--from needs --apply, since the old version must create what the new one opens")
	}
	// A package of the same name must not be built over the new version.
	scratch, err := os.MkdirTemp(s.scratch, "old-")
	if err != nil {
		return err
	}
	provider, err := locate.Find(ctx, s.From, scratch, projects...)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	s.old = &oldVersion{provider: provider}
	started, err := client.Start(ctx, s.oldEngine(s.engines[0]).Launch, nil)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	started.Close()
	s.old.catalog = started.Catalog
	if types := s.catalog.Resources(); !slices.ContainsFunc(s.old.catalog.Resources(), func(name string) bool { return slices.Contains(types, name) }) {
		return fmt.Errorf("--from: %s has no resource type in common with %s: give an earlier version of the same provider", s.From, s.Provider)
	}
	return nil
}

// configureOld gives each engine one for the old version.
func (s *session) configureOld(ctx context.Context, literal scenario.Value) (err error) {
	if s.old.config, err = scenario.Decode(literal, s.old.catalog.Provider); err != nil {
		return fmt.Errorf("--from: the provider block does not suit the old version: %w", err)
	}
	for _, e := range s.engines {
		e.Old = s.oldEngine(e)
	}
	if err := s.engines[0].Old.Connect(ctx); err != nil {
		return s.secrets.Error(fmt.Errorf("--from: %w", err))
	}
	return nil
}

// oldEngine returns an engine for the old version. It shares the other's home,
// so that the files which one version writes are there for the next.
func (s *session) oldEngine(beside *engine.Engine) *engine.Engine {
	launch := beside.Launch
	launch.Binary, launch.TimeTravel = s.old.provider.Binary, false
	return &engine.Engine{Launch: launch, Catalog: s.old.catalog, Config: s.old.config, Journal: s.journal}
}
