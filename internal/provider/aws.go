package provider

import (
	"time"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/bucketlifecycle"
	"terraform.local/asplanned/internal/provider/schedule"
)

func awsFamily(now func() time.Time) family {
	connection := new(awsconn.Connection)
	return family{
		blocks:    map[string]schema.Block{awsconn.BlockName: awsconn.Block()},
		configure: connection.Configure,
		wrap:      awsconn.WrapServer,
		resources: []func() resource.Resource{schedule.New(connection, now), bucketlifecycle.New(connection, now)},
	}
}
