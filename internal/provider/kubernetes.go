package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest"
)

func kubernetesFamily() family {
	connection := &kube.Connection{}
	return family{
		blocks:    map[string]schema.Block{kube.BlockName: kube.Block()},
		configure: connection.Configure,
		wrap: func(next tfprotov6.ProviderServer) tfprotov6.ProviderServer {
			return manifest.AddTo(next, connection)
		},
	}
}
