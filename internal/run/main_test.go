package run

import (
	"os"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

func TestApplyIsWrapped(t *testing.T) {
	m := clitest.NewUntunedModule(t)
	m.MirrorOfficial(tools.TimeProvider)
	m.Write("main.tf", `resource "time_static" "t" {}`)
	wrapped := runtest.Wrap(t, m)
	wrapped.Run("init")
	clitest.ExpectText(t, wrapped.Apply(), "development overrides are in effect", "1 added")
	m.ExpectEmptyPlan()
}
