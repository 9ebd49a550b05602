// The tests here take the release as a whole: its packages, what it stores, and
// its provider under its own checker.
package e2e_test

import (
	"os"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
)

const repository = "../.."

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
