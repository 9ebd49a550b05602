package cli

import (
	"context"
	"errors"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/wire/plugin"
)

// Attach serves a provider from this process, under our address, so that it can
// be given a clock. It returns the environment entry that leads a CLI to it,
// and the function that stops it.
//
// One server answers every provider configuration of the module, so a module
// with aliases needs a real binary instead.
func Attach(ctx context.Context, server func() tfprotov6.ProviderServer) (variable string, stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	started := make(chan *goplugin.ReattachConfig, 1)
	served := make(chan error, 1)
	go func() {
		served <- tf6server.Serve(release.Address, server,
			tf6server.WithDebug(ctx, started, make(chan struct{})),
			tf6server.WithGoPluginLogger(hclog.NewNullLogger()),
			tf6server.WithoutLogStderrOverride())
	}()
	select {
	case err := <-served:
		cancel()
		return "", nil, errors.Join(errors.New("the provider stopped before it listened"), err)
	case config := <-started:
		stop = func() { cancel(); <-served }
		variable, err := plugin.Attachment(release.Address, config)
		if err != nil {
			stop()
			return "", nil, err
		}
		return variable, stop, nil
	}
}
