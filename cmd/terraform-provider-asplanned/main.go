// Command terraform-provider-asplanned serves the provider to Terraform and
// OpenTofu.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/release"
)

func main() {
	if err := tf6server.Serve(release.Address, func() tfprotov6.ProviderServer { return provider.NewServer(time.Now) }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
