package mock

import (
	"os"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

func TestThingBreaksThePlanOnlyWhereItsServerChangesAValue(t *testing.T) {
	for _, version := range []string{"5", "6"} {
		m := clitest.NewModule(t)
		m.Env = append(m.Env, ProtocolVariable+"="+version)
		if err := m.Mirror(Source, Version, clitest.Build(t, Package)); err != nil {
			t.Fatal(err)
		}
		m.Write("main.tf", `
			provider "mock" { label = "x" }
			resource "mock_thing" "quiet" { name = "a" }
			resource "mock_thing" "respelt" { name = "Db" }
			resource "mock_thing_twin" "healthy" { name = "Db" }`)
		m.Run("init")
		clitest.ExpectText(t, m.Fail("apply", "-auto-approve"), `.name: was cty.StringVal("Db"), but now cty.StringVal("db")`)
		m.ExpectAttributes("mock_thing.quiet", map[string]string{"label": "x"})
		m.ExpectPlan(map[string]string{"mock_thing.respelt": "delete,create"})
	}
}
