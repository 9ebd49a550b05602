// Package provider assembles the provider: its configuration block and its
// families of resources.
package provider

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/provider/times"
	"terraform.local/asplanned/internal/release"
)

// A family is a group of resources that share one connection.
type family struct {
	// blocks are its blocks in the provider's configuration.
	blocks map[string]schema.Block
	// configure records what the blocks say. It reads no credentials and opens no
	// connection: that waits until one of the family's resources needs it.
	configure func(context.Context, tfsdk.Config) diag.Diagnostics
	resources []func() resource.Resource
	// wrap adjusts the protocol, where the framework leaves no other way.
	wrap func(tfprotov6.ProviderServer) tfprotov6.ProviderServer
}

// NewServer returns the provider as Terraform talks to it. now is its only
// source of the current time.
func NewServer(now func() time.Time) tfprotov6.ProviderServer {
	return NewSharingServer(now, func() (string, error) { return "", errors.ErrUnsupported })
}

// NewSharingServer is NewServer for a process that serves one alias in one plan or apply.
// commandDir returns the folder through which it learns what the other aliases do.
func NewSharingServer(now func() time.Time, commandDir func() (string, error)) tfprotov6.ProviderServer {
	p := &asplanned{families: []family{{resources: times.Resources(now)}, kubernetesFamily(), awsFamily(now, commandDir)}}
	server := providerserver.NewProtocol6(p)()
	for _, family := range p.families {
		if family.wrap != nil {
			server = family.wrap(server)
		}
	}
	return acceptingMoves{server}
}

type asplanned struct {
	families []family
}

func (p *asplanned) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = release.Name, release.Version
}

func (p *asplanned) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Versions of official resources whose apply does what the plan said, and whose next plan is empty.",
		Blocks:              map[string]schema.Block{},
	}
	for _, family := range p.families {
		maps.Copy(resp.Schema.Blocks, family.blocks)
	}
}

func (p *asplanned) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	for _, family := range p.families {
		if family.configure != nil {
			resp.Diagnostics.Append(family.configure(ctx, req.Config)...)
		}
	}
}

func (p *asplanned) Resources(context.Context) []func() resource.Resource {
	var resources []func() resource.Resource
	for _, family := range p.families {
		resources = append(resources, family.resources...)
	}
	return resources
}

func (p *asplanned) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p *asplanned) Functions(context.Context) []func() function.Function { return times.Functions() }
