package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/adopt"
)

// A copyGuard refuses to configure the provider while a provider block that adopt has copied
// differs from its original. The protocol tells a provider nothing of another's configuration,
// but the CLI starts it in the root module's folder.
type copyGuard struct{ tfprotov6.ProviderServer }

func (g copyGuard) ConfigureProvider(
	ctx context.Context, req *tfprotov6.ConfigureProviderRequest,
) (*tfprotov6.ConfigureProviderResponse, error) {
	err := adopt.CheckCopies(".")
	if err == nil {
		return g.ProviderServer.ConfigureProvider(ctx, req)
	}
	return &tfprotov6.ConfigureProviderResponse{Diagnostics: []*tfprotov6.Diagnostic{{
		Severity: tfprotov6.DiagnosticSeverityError,
		Summary:  "A copied provider block no longer follows its original",
		Detail: err.Error() + ".\n\nAdopted resources could reach another cluster or account than the official " +
			"provider's. If you mean that, remove the comment that adopt has put on our block or entry.",
	}}}, nil
}
