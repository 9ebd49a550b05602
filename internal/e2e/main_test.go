// The tests here take the release as a whole: its packages, what it stores, and
// its provider under its own checker.
package e2e_test

import (
	"context"
	"os"
	"sync"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

const repository = "../.."

var (
	started      *cluster.Cluster
	startCluster = sync.OnceValue(func() (err error) {
		if started, err = cluster.Start(context.Background()); err != nil {
			return err
		}
		return started.Define(context.Background(), cluster.CertificateDefinitions)
	})
)

func TestMain(m *testing.M) {
	code := clitest.Main(m)
	if started != nil {
		started.Stop()
	}
	os.Exit(code)
}

func sharedCluster(t *testing.T) *cluster.Cluster {
	t.Helper()
	must(t, startCluster())
	return started
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
