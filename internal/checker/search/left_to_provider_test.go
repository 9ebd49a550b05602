package search

import (
	"os"
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

func TestOnlyAnArgumentOfTheProviderBlockAndOfManyTypesOverridesThatBlock(t *testing.T) {
	clitest.NeedCLI(t)
	launch := client.Launch{Binary: clitest.Tool(t, tools.VaultProvider), Dir: t.TempDir(), SocketDir: os.TempDir(), Limit: time.Minute}
	provider, err := client.Start(t.Context(), launch, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer provider.Close()
	// The provider block has a token and an address, as a few types do. Many types have a backend.
	for argument, want := range map[string]bool{"namespace": true, "token": false, "address": false, "backend": false} {
		if got := overridesProviderBlock(provider.Catalog, argument); got != want {
			t.Errorf("%s: got %v", argument, got)
		}
	}
}
