package shim

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/run/diagnose"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/run/route"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// withDiagnosis explains the faults that are left after routes and mends.
func (s *shim) withDiagnosis(next protocol.Handler) protocol.Handler {
	options := diagnose.Options{
		Provider: watched{s},
		CLI:      s.config.CLI,
		Next:     next,
		Probe: func(ctx context.Context, call protocol.Call) error {
			return next(context.WithValue(ctx, probeKey{}, true), call)
		},
		Log:        s.log,
		RootModule: s.config.RootModule,
		DataDir:    s.config.DataDir,
	}
	if slices.Contains([]string{"apply", "test"}, s.config.Command) {
		if plans, err := diagnose.NewFirstPlans(filepath.Join(s.config.CommandDir, "plans"), os.Getenv(keyVariable)); err == nil {
			options.FirstPlans = plans
		}
	}
	return diagnose.New(options)
}

type probeKey struct{}

// isProbe reports whether the diagnosis made a call, rather than the CLI.
func isProbe(ctx context.Context) bool { return ctx.Value(probeKey{}) != nil }

// watched is the shim as a diagnose.Provider.
type watched struct{ *shim }

func (w watched) Catalog() (*protocol.Catalog, error) { return w.schemas.catalog() }

func (w watched) Resource(name string) (*schema.Resource, error) { return w.schemas.resource(name) }

func (w watched) Serving(resourceType string) record.Provider { return w.config.serving(resourceType) }

func (w watched) CanRoute(resource *schema.Resource) bool {
	return !route.Routed(w.config.Settings.Routes, w.config.Address, resource.Name) && route.Available(w.config.Address, resource)
}

// serving returns the provider that answers for a resource type.
func (c Config) serving(resourceType string) record.Provider {
	if route.Routed(c.Settings.Routes, c.Address, resourceType) {
		return record.Provider{Address: release.Address, Version: release.Version}
	}
	return record.Provider{Address: c.Address, Version: c.Version}
}
