package target

import (
	"context"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/mend/layer"
	"terraform.local/asplanned/internal/wire/protocol"
)

// NewMendedEngine returns an engine that sees the provider through mends, as a CLI does
// under `asplanned run`. It has no old version, and the caller must close it.
func (t *Target) NewMendedEngine(mends []mend.Mend) (*engine.Engine, error) {
	home, err := t.TempDir("home-")
	if err != nil {
		return nil, err
	}
	start := func(ctx context.Context) (*client.Provider, error) {
		provider, err := t.StartProvider(ctx, home)
		if err != nil {
			return nil, err
		}
		provider.Through(func(next protocol.Handler) protocol.Handler {
			return layer.New(layer.Options{Mends: mends, Schema: t.Catalog.Resource}, next)
		})
		return provider, nil
	}
	config := t.engineConfig()
	config.Start = configuring(t.providerConfig, start)
	return engine.New(config), nil
}
