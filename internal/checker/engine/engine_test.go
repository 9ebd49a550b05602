package engine

import (
	"os"
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestAProviderProcessIsRetiredBetweenScenariosOnceItIsWorn(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	binary := clitest.Tool(t, tools.NullProvider)
	home := t.TempDir()
	launch := client.Launch{Binary: binary, Dir: home, Env: client.ScrubbedEnvironment(home), SocketDir: os.TempDir(), Limit: time.Minute}
	first, err := client.Start(t.Context(), launch, nil)
	must(err)
	e := &Engine{Launch: launch, Catalog: first.Catalog, Config: first.Catalog.Provider.Empty()}
	defer e.Close()
	must(e.Attach(t.Context(), first))
	resource, err := e.Catalog.Resource("null_resource")
	must(err)
	play := func() {
		_, err := e.Play(t.Context(), resource, scenario.Scenario{Resource: resource.Name}, time.Time{})
		must(err)
	}

	if play(); !first.Running() {
		t.Fatal("a fresh process was retired")
	}
	for first.Calls() < callsPerProcess {
		must(first.Configure(t.Context(), e.Config))
	}
	if play(); first.Running() {
		t.Error("a worn process goes on")
	}
}
