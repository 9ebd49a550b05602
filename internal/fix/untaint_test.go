package fix

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestWhatRunsOnlyForANewObjectIsFound(t *testing.T) {
	for text, want := range map[string]bool{
		`provisioner "local-exec" {}`:                                true,
		"lifecycle {\naction_trigger { events = [after_create] }\n}": true,
		"lifecycle { ignore_changes = all }":                         false,
	} {
		file, _ := hclsyntax.ParseConfig([]byte(text), "main.tf", hcl.InitialPos)
		if got := runsAfterCreate(file.Body.(*hclsyntax.Body)); got != want {
			t.Errorf("%s gives %t", text, got)
		}
	}
}

func TestATaintThatFollowsAnUntaintIsTheUsersOwn(t *testing.T) {
	// No cure may hold this value, so the fault stays in the findings.
	m := newModule(t, "main.tf", `resource "mock_not_taken" "a" { enabled = sensitive(true) }`)
	m.wrapped.Fail("apply", "-auto-approve")
	m.fix("--approve", "mock_not_taken.a")
	m.Run("taint", "mock_not_taken.a")
	m.fix("--approve", "mock_not_taken.a")
	m.wrapped.ExpectPlan(map[string]string{"mock_not_taken.a": "delete,create"})
}
