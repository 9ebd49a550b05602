package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"terraform.local/asplanned/internal/provider/kube"
)

func kubernetesFamily() family {
	return family{blocks: map[string]schema.Block{kube.BlockName: kube.Block()}}
}
