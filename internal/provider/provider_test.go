package provider_test

import (
	"os"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

func TestAnEmptyProviderBlockIsValid(t *testing.T) {
	m := clitest.NewModule(t)
	m.Serve(func() tfprotov6.ProviderServer { return provider.NewServer(time.Now) })
	m.Write("versions.tf", clitest.ReadFile(t, "../../examples/provider/provider.tf"))
	m.Write("main.tf", `provider "asplanned" {}`)
	m.ExpectEmptyPlan()
}
