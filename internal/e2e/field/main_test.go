// The tests here measure asplanned on public reports. See testdata/README.md.
package field_test

import (
	"os"
	"path/filepath"
	"testing"

	"terraform.local/asplanned/internal/testbed/field"
)

func TestMain(m *testing.M) { os.Exit(field.Main(m)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, name string) field.Case {
	t.Helper()
	c, err := field.Load(filepath.Join("testdata", name))
	must(t, err)
	return c
}

func loadAll(t testing.TB) []field.Case {
	t.Helper()
	cases, err := field.LoadAll("testdata")
	must(t, err)
	return cases
}
