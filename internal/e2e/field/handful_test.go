//go:build compare

package field_test

import "testing"

// These take seconds, and need only the tools of `make test`.
func TestCompareAHandfulOfReports(t *testing.T) {
	for _, name := range []string{"kubernetes-1256", "kubernetes-1315", "vault-1524", "vault-525", "vault-883"} {
		t.Run(name, func(t *testing.T) { expectTrueCause(t, name) })
	}
}
