package checker

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/contract"
)

// A scenario that leaves out an optional name gets the default one. If its create crashes, the
// object stays, and every later create under that name is rejected.
func TestAnObjectLeftUnderADefaultNameRefutesNothing(t *testing.T) {
	t.Parallel()
	for resource, want := range map[string]string{"probe_defaulting": "confirmed", "probe_unnamed": "unconfirmed"} {
		t.Run(resource, func(t *testing.T) {
			t.Parallel()
			dir, store := t.TempDir(), t.TempDir()
			examples := fmt.Sprintf(`
				provider "faulty" { store = %q }
				resource %[2]q "named" { name = "web" }
				resource %[2]q "labelled" { label = "a" }`, store, resource)
			if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(examples), 0o600); err != nil {
				t.Fatal(err)
			}
			target := Target{Provider: faultyBinary(t), Examples: dir, Apply: true, Disposable: true}
			result := run(t, Options{Target: target, Resources: []string{resource}, Seed: 1, Scenarios: 12, Workers: 1})
			if f := result.Findings; len(f) != 1 || f[0].Rule != contract.Crash || f[0].Severity != contract.Error || confirmation(f[0]) != want {
				t.Errorf("want one error that is %s:\n%s", want, text(t, result))
			}
			// That goes for what the confirming CLI's create has made too.
			left, _ := os.ReadDir(store)
			for _, object := range left {
				if name := strings.TrimSuffix(object.Name(), ".object"); name != "default" && !strings.Contains(fmt.Sprint(result.Leftovers), strconv.Quote(name)) {
					t.Errorf("%s is not among %v", name, result.Leftovers)
				}
			}
		})
	}
}
