package clitest

import (
	"context"
	"os"
	"sync"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/cluster"
	"terraform.local/asplanned/internal/testbed/tools"
)

// SkipIfShort skips a test that runs an outside program. Every helper that leads
// to one calls it.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short runs no outside program")
	}
}

// Tool returns the path of a pinned program, which it fetches on first use.
func Tool(t testing.TB, tool tools.Tool) string {
	t.Helper()
	SkipIfShort(t)
	path, err := tool.Path()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// NeedCLI is for a test whose code finds the selected CLI by itself, on PATH or
// through terraform-plugin-testing.
func NeedCLI(t testing.TB) {
	t.Helper()
	Tool(t, CLI())
}

// racesInProvider reports whether Build gives our provider the race detector. Its
// concurrent code runs in its own process, where `go test -race` does not reach.
func racesInProvider() bool { return os.Getenv("ASPLANNED_TEST_RACE_PROVIDER") != "" }

var builds sync.Map // package → func() (string, error)

// Build compiles a program of this module, once for all tests of the package.
// pkg is relative to the module, such as "cmd/asplanned". The program will find
// the selected CLI on PATH.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	if scratch == "" {
		t.Fatal("clitest.Build needs a TestMain that calls clitest.Main")
	}
	NeedCLI(t)
	build, _ := builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) {
		if pkg == cli.ProviderPackage && racesInProvider() {
			return cli.BuildWithRaceDetector(context.Background(), pkg, scratch)
		}
		return cli.Build(context.Background(), pkg, scratch)
	}))
	binary, err := build.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// NewServer fetches a server, and starts it in a folder of its own for this test alone.
func NewServer[S interface{ Stop() }](t testing.TB, tool tools.Tool, start func(context.Context, string) (S, error)) S {
	t.Helper()
	Tool(t, tool)
	server, err := start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server
}

// needCluster fetches the servers before the time limit of a cluster's start begins.
func needCluster(t testing.TB) {
	t.Helper()
	Tool(t, tools.Etcd)
	Tool(t, tools.KubeAPIServer)
}

// NewCluster starts an empty cluster for this test alone.
func NewCluster(t testing.TB) *cluster.Cluster {
	t.Helper()
	needCluster(t)
	c, err := cluster.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Stop)
	return c
}

var (
	sharedCluster      *cluster.Cluster
	startSharedCluster = sync.OnceValue(func() (err error) {
		if sharedCluster, err = cluster.Start(context.Background()); err != nil {
			return err
		}
		return sharedCluster.Define(context.Background(), cluster.CertificateDefinitions)
	})
)

// SharedCluster returns the one cluster of the package's tests, which has
// cluster.CertificateDefinitions. The first test to ask starts it, and Main stops it.
func SharedCluster(t testing.TB) *cluster.Cluster {
	t.Helper()
	needCluster(t)
	if err := startSharedCluster(); err != nil {
		t.Fatal(err)
	}
	return sharedCluster
}

func stopSharedCluster() {
	if sharedCluster != nil {
		sharedCluster.Stop()
	}
}
