package provider

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/awsresource"
	"terraform.local/asplanned/internal/provider/bucketlifecycle"
	"terraform.local/asplanned/internal/provider/schedule"
)

func awsFamily(now func() time.Time, commandDir func() (string, error)) family {
	connection := new(awsconn.Connection)
	peers := awsresource.NewPeers(connection, commandDir)
	actions, buckets := awsresource.NewRegistry(peers), awsresource.NewRegistry(peers)
	return family{
		blocks: map[string]schema.Block{awsconn.BlockName: awsconn.Block()},
		configure: func(ctx context.Context, config tfsdk.Config) diag.Diagnostics {
			peers.Configured()
			actions.Reset()
			buckets.Reset()
			return connection.Configure(ctx, config)
		},
		wrap:      awsconn.WrapServer,
		resources: []func() resource.Resource{schedule.New(connection, actions, now), bucketlifecycle.New(connection, buckets, now)},
	}
}
