package layer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
)

const skippingMends = `
	mend "mock_*service" "tags" { server_adds = ["hidden:*"] }
	mend "mock_*" "settings" { server_adds = ["uid"] }
	mend "TYPE" "action" { skip = { from = [{}], to = [] } }
	mend "TYPE" "member.role" { skip = { from = "role/admin", to = "admin" } }
	mend "TYPE" "policies" { skip = { from = null, to = ["read"] } }
	mend "TYPE" "image" {
		where = { name = "web" }
		skip  = { from = null, to = "one" }
	}`

func TestCaseSkipAndServerAddsUnderProtocol6(t *testing.T) { testSkipping(t, mock.Service, "6") }

func TestCaseSkipAndServerAddsOnTheLegacySDK(t *testing.T) { testSkipping(t, mock.LegacyService, "5") }

func testSkipping(t *testing.T, resourceType, version string) {
	typed := strings.NewReplacer("TYPE", resourceType).Replace
	m, store := newMockModule(t, typed(clitest.ReadFile(t, "testdata/skipped.tf")), mock.ProtocolVariable+"="+version)
	m.Module = runtest.Wrap(t, m.plain)
	m.paste(typed(skippingMends))
	web := resourceType + ".web"
	m.Apply()
	m.ExpectEmptyPlan()
	id := m.Instance(web).Attributes["id"].(string)
	file := filepath.Join(store, id+".json")
	expectOnServer := func(parts ...string) {
		t.Helper()
		for _, part := range parts {
			if stored := clitest.ReadFile(t, file); !strings.Contains(stored, part) {
				t.Errorf("the server lacks %s: %s", part, stored)
			}
		}
	}
	changeOnServer := func(from, to string) {
		runtest.Must(0, os.WriteFile(file, []byte(strings.Replace(clitest.ReadFile(t, file), from, to, 1)), 0o600))
	}

	// An update for another reason, through a saved plan, is no replacement. It sends and keeps everything.
	changeOnServer(`"team"`, `"hidden:other":"o","team"`)
	m.ExpectPlan(map[string]string{web: "update", "terraform_data.late": "update"}, "-var=step=2")
	if result := m.Run("apply", "saved.tfplan"); strings.Contains(result.Text(), mock.ForeignPlan) {
		t.Error(result.Output())
	}
	expectOnServer(`"size":2`, `"image":"one"`, `"policies":["read"]`, `"hidden:other":"o"`)

	// An unknown turns out to be no change, and then the values beside the server's keys are edited.
	m.Apply("-var=step=3")
	m.Apply("-var=step=4")
	expectOnServer(`"team":"b"`, `\"level\":2`, `"hidden:other":"o"`)
	m.ExpectEmptyPlan("-var=step=4", "-refresh=false")

	// A new value on the server's side shows, and so does the same change of an object that is not named.
	changeOnServer("role/admin", "role/root")
	m.ExpectPlan(map[string]string{web: "update", resourceType + ".other": "delete,create",
		"terraform_data.late": "update"}, "-var=step=5")
}
