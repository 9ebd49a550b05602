package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
)

func TestAnOrphanIsDeletedOrElseItsCreateIsReported(t *testing.T) {
	name := []scenario.Path{scenario.Path{}.Key("name")}
	for description, c := range map[string]struct {
		freshNames          []scenario.Path
		sample, blind, left bool
	}{
		"its id follows from an earlier one":   {name, true, false, false},
		"no earlier object shows the id":       {name, false, false, true},
		"the name could be another's":          {nil, true, false, true},
		"Read finds objects that do not exist": {name, true, true, true},
	} {
		store := t.TempDir()
		t.Setenv("FAULTY_STORE", store)
		if c.blind && os.WriteFile(filepath.Join(store, "blind"), nil, 0o600) != nil {
			t.Fatal("the store cannot be written")
		}
		e, _ := inProcess(t, false, nil)
		var reported []journal.Entry
		e.config.OnUnverified = func(entry journal.Entry) { reported = append(reported, entry) }
		working := setting("probe_orphaning", "name", "web")
		failing := scenario.Applying(working.Resource, scenario.Object(map[string]scenario.Value{"name": scenario.Text("db"), "label": scenario.Text("a")}))
		working.FreshNames, failing.FreshNames = c.freshNames, c.freshNames
		if c.sample {
			mustPlay(t, e, working)
		}
		outcome := mustPlay(t, e, failing)
		left, _ := filepath.Glob(filepath.Join(store, "*.object"))
		if outcome.Rejection == nil || (len(left) == 1) != c.left || len(reported) != len(left) || len(e.config.Journal.Entries()) > 0 {
			t.Fatalf("%s: %v is left, %+v is reported, and the journal holds %+v", description, left, reported, e.config.Journal.Entries())
		}
		if c.left && !strings.Contains(reported[0].Config, strings.TrimSuffix(filepath.Base(left[0]), ".object")) {
			t.Errorf("%s: %s does not lead to %s", description, reported[0].Config, left[0])
		}
	}
}

func TestAnOrphansIDIsKnownOnlyIfAllElseInItStays(t *testing.T) {
	object := func(id, space, name string) scenario.Value {
		fields := map[string]scenario.Value{"space": scenario.Text(space), "name": scenario.Text(name)}
		if id != "" {
			fields["id"] = scenario.Text(id)
		}
		return scenario.Object(fields)
	}
	sample := idSample{object("default/webxold", "default", "webxold"), "xold"}
	if id, known := sample.idFor(object("", "default", "dbxnew"), "xnew"); !known || id != "default/dbxnew" {
		t.Errorf("got %s, %t", id, known)
	}
	for _, planned := range []scenario.Value{object("", "other", "dbxnew"), object("", "default", "/"), scenario.Object(nil)} {
		if id, known := sample.idFor(planned, "xnew"); known {
			t.Errorf("%s would be %s", planned, id)
		}
	}
}
