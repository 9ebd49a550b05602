package provider

import (
	"time"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"terraform.local/asplanned/internal/provider/awsconn"
)

func awsFamily(func() time.Time) family {
	connection := new(awsconn.Connection)
	return family{
		blocks:    map[string]schema.Block{awsconn.BlockName: awsconn.Block()},
		configure: connection.Configure,
	}
}
