package engine

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestAnEmptyImportIDIsNotTriedSinceNoCLITakesOne(t *testing.T) {
	template, err := ImportID("self.result")
	if err != nil {
		t.Fatal(err)
	}
	p := &play{
		importID: template,
		resource: &schema.Resource{Name: "thing"}, entry: journal.Entry{State: &journal.State{}},
	}
	for result, want := range map[string]string{"abc": "", "": "its import_id is empty"} {
		if id, _, _, reason := p.chooseKey(cty.ObjectVal(map[string]cty.Value{"result": cty.StringVal(result)})); id != result || reason != want {
			t.Errorf("for %q, got the ID %q and the reason %q", result, id, reason)
		}
	}
}
