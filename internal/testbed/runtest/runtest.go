// Package runtest runs a module under `asplanned run`, with a real CLI. A package
// that uses it calls clitest.Main from its TestMain.
//
//	m := clitest.NewModule(t)
//	m.MirrorOfficial(tools.TimeProvider)
//	m.Write("main.tf", configuration)
//	m.Write("asplanned.hcl", `route "time_*" {}`)
//	m.Run("init")
//	wrapped := runtest.WrapWithRoutes(t, m)
//	wrapped.Apply()     // asplanned run -- terraform apply
//	m.ExpectEmptyPlan() // terraform plan
package runtest

import (
	"slices"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// Wrap returns the same module with every command under `asplanned run FLAGS --`.
// It has a copy of the environment, so set m.Env first.
func Wrap(t testing.TB, m *clitest.Module, flags ...string) *clitest.Module {
	t.Helper()
	workspace := *m.Workspace
	workspace.Env = slices.Clone(m.Env)
	workspace.Wrapper = slices.Concat([]string{clitest.Build(t, "cmd/asplanned"), "run"}, flags, []string{"--"})
	wrapped := *m
	wrapped.Workspace = &workspace
	return &wrapped
}

// WrapWithRoutes is Wrap with our provider built beside asplanned, which routes need.
func WrapWithRoutes(t testing.TB, m *clitest.Module, flags ...string) *clitest.Module {
	t.Helper()
	clitest.Build(t, cli.ProviderPackage)
	return Wrap(t, m, flags...)
}

// MirrorBuilt lets `init` find a provider of this module, such as
// "internal/testbed/cmd/terraform-provider-faulty", as version 1.0.0 of a source.
func MirrorBuilt(t testing.TB, m *clitest.Module, source, pkg string) {
	t.Helper()
	if err := m.Mirror(source, "1.0.0", clitest.Build(t, pkg)); err != nil {
		t.Fatal(err)
	}
}

// Must returns a fixture's value, and panics on its error. It needs no test, so it can initialise a variable.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
