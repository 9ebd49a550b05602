package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/plugin"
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
		e.config.Seen = &Seen{}
		working := setting("probe_orphaning", "name", "web")
		failing := scenario.Applying(working.Resource, scenario.Object(map[string]scenario.Value{"name": scenario.Text("db"), "label": scenario.Text("a")}))
		working.FreshNames, failing.FreshNames = c.freshNames, c.freshNames
		if c.sample {
			mustPlay(t, e, working)
		}
		outcome := mustPlay(t, e, failing)
		reported := e.config.Seen.Unverified
		left, _ := filepath.Glob(filepath.Join(store, "*.object"))
		if outcome.Rejection == nil || (len(left) == 1) != c.left || len(reported) != len(left) || len(e.config.Journal.Entries()) > 0 {
			t.Fatalf("%s: %v is left, %+v is reported, and the journal holds %+v", description, left, reported, e.config.Journal.Entries())
		}
		if c.left && !strings.Contains(reported[0].Config, strings.TrimSuffix(filepath.Base(left[0]), ".object")) {
			t.Errorf("%s: %s does not lead to %s", description, reported[0].Config, left[0])
		}
	}
}

func TestACreateThatCrashedLeavesTheJournalOnlyIfItIsSeenToHaveMadeNothing(t *testing.T) {
	t.Setenv("FAULTY_STORE", t.TempDir())
	e, provider := spyOn(t, "name")
	e.config.Seen = &Seen{}
	s := setting("probe_orphaning", "name", "web")
	s.FreshNames = []scenario.Path{scenario.Path{}.Key("name")}
	crash := &plugin.Crash{Call: "apply", Reason: "panic: nil"}
	// Only the last has an earlier object to go by.
	for _, err := range []error{crash, nil, crash} {
		provider.failApply = func(string) error { return err }
		if mustPlay(t, e, s); len(e.config.Journal.Entries()) != 1 || len(e.config.Seen.Unverified) > 0 {
			t.Fatalf("the journal holds %+v", e.config.Journal.Entries())
		}
	}
}

func TestAnOrphansIDFollowsFromAnEarlierOne(t *testing.T) {
	object := func(space, name, label string) scenario.Value {
		return scenario.Object(map[string]scenario.Value{"space": scenario.Text(space), "name": scenario.Text(name), "label": scenario.Text(label)})
	}
	for _, c := range []struct {
		sample, planned scenario.Value
		want            string
	}{
		{object("web", "webxold", "a"), object("web", "dbxnew", "b"), "web/data/dbxnew"},
		{object("web", "webxold", "a"), object("other", "dbxnew", "a"), "other/data/dbxnew"},
		{object("web", "webxold", "web"), object("other", "dbxnew", "web"), ""},
		{object("web", "webxold", "a"), object("web", "/", "a"), ""},
		{object("web", "webxold", "a"), scenario.Object(nil), ""},
	} {
		state := map[string]cty.Value{"id": cty.StringVal("web/data/webxold")}
		for name, v := range c.sample.Fields {
			state[name] = cty.StringVal(v.Text)
		}
		earlier := sample{Object: client.Object{Value: cty.ObjectVal(state)}, suffix: "xold"}
		if id, known := earlier.idFor(c.planned, "xnew"); known != (c.want != "") || known && id != c.want {
			t.Errorf("%s: got %q, %t, want %q", c.planned, id, known, c.want)
		}
	}
}

func TestAFailedCreateThatCannotBeReadIsALeftoverOnlyWhileTheTargetIsDown(t *testing.T) {
	for _, down := range []bool{false, true} {
		store := t.TempDir()
		t.Setenv("FAULTY_STORE", store)
		e, _ := inProcess(t, false, nil)
		e.config.Seen = &Seen{}
		mustPlay(t, e, setting("probe_addressed", "name", "web"))
		if down && os.WriteFile(filepath.Join(store, "down"), nil, 0o600) != nil {
			t.Fatal("the store cannot be written")
		}
		outcome := mustPlay(t, e, setting("probe_addressed", "name", strings.Repeat("a", 300)))
		unverified := len(e.config.Seen.Unverified)
		if kept := len(e.config.Journal.Entries()); outcome.LeftBehind != down || (kept == 1) != down || kept+unverified != 1 {
			t.Errorf("down is %t, and yet the journal holds %d, and %d are unverified", down, kept, unverified)
		}
	}
}
