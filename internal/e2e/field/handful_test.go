package field_test

import (
	"path/filepath"
	"testing"
)

// These take seconds, and need only the tools of `make test`.
func TestAHandfulOfReports(t *testing.T) {
	for _, name := range []string{"kubernetes-1315", "vault-1524", "vault-883",
		"../../testdata/invented/vault-group-members", "../../testdata/invented/vault-mount-replaced"} {
		t.Run(filepath.Base(name), func(t *testing.T) { expectTrueCause(t, name) })
	}
}
