package mend

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

func legacy(call contract.PlanCall) contract.PlanCall {
	call.Legacy = true
	return call
}

func TestPlans(t *testing.T) {
	unknownEtag, keepEtag := Mend{Path: "etag", Kind: PlanUnknown{}}, Mend{Path: "etag", Kind: KeepKnown{}}
	bySize := Mend{Path: "etag", Kind: PlanUnknown{WhenChanged: []string{"size"}}}
	for name, c := range map[string]struct {
		mend Mend
		call contract.PlanCall
		// want is empty if the plan is to stay as it is.
		want  string
		aside Reason
		// stored is set if the refresh has changed the state.
		stored string
	}{
		"unknown in an update": {
			mend: unknownEtag, call: planCall(t, `etag = "1"`, `size = 2`, `etag = "1", size = 2`),
			want: `etag = unknown, size = 2`,
		},
		"known in a no-op": {mend: unknownEtag, call: planCall(t, `etag = "1"`, ``, `etag = "1"`)},
		"would replace": {mend: unknownEtag,
			call: planCall(t, `etag = "1"`, `size = 2`, `etag = "1", size = 2`, "etag"), aside: WouldReplace},
		"a known argument": {
			mend: Mend{Path: "start", Kind: PlanUnknown{}}, call: planCall(t, "null", `start = "a"`, `start = "a"`),
		},
		"would change": {
			mend: Mend{Path: "start", Kind: PlanUnknown{}},
			call: planCall(t, `start = "a"`, `start = unknown`, `start = "a"`), aside: WouldChange,
		},
		"when changed": {mend: bySize, call: planCall(t, `etag = "1"`, `size = 2`, `etag = "1", size = 2`),
			want: `etag = unknown, size = 2`},
		"when unknown": {mend: bySize, call: planCall(t, `etag = "1"`, `size = unknown`,
			`etag = "1", size = unknown`), want: `etag = unknown, size = unknown`},
		"when another changed": {mend: bySize, call: planCall(t, `etag = "1"`, `name = "a"`, `etag = "1", name = "a"`)},
		"when created":         {mend: bySize, call: planCall(t, "null", ``, `etag = "1"`), want: `etag = unknown`},
		"a partly unknown argument": {
			mend: Mend{Path: "zones", Kind: PlanUnknown{}},
			call: planCall(t, "null", `zones = ["a", unknown]`, `zones = []`), want: `zones = ["a", unknown]`,
		},
		"only blocks that leave it unset": {
			mend: Mend{Path: "rule.start", Kind: PlanUnknown{}},
			call: planCall(t, "null", `rule = [{start = "a"}, {}]`, `rule = [{start = "a"}, {start = "b"}]`),
			want: `rule = [{start = "a"}, {start = unknown}]`,
		},

		"kept": {mend: keepEtag, call: planCall(t, `etag = "1"`, ``, `etag = unknown`),
			want: `etag = "1"`},
		"beside a change": {mend: keepEtag,
			call: planCall(t, `etag = "1"`, `size = 2`, `etag = unknown, size = 2`)},
		"beside other unknowns": {mend: keepEtag,
			call: planCall(t, `etag = "1"`, ``, `etag = unknown, status = unknown`)},
		"an unknown argument": {mend: keepEtag,
			call: planCall(t, `etag = "1", name = "a"`, `name = unknown`, `etag = unknown, name = "a"`)},
		"after drift": {mend: keepEtag, stored: `etag = "1", status = "a"`,
			call: planCall(t, `etag = "1"`, ``, `etag = unknown`), aside: WouldHideDrift},
		"beside an empty element": {
			mend: keepEtag, call: legacy(planCall(t, `etag = "1", body = []`, `body = [{}]`,
				`etag = unknown, body = [{}]`)),
		},
		"a renewal": {mend: keepEtag, call: planCall(t, `etag = "1"`, ``, `etag = unknown`, "etag"),
			aside: WouldNotReplace},
		"kept in a set": {
			mend: Mend{Path: "member.serial", Kind: KeepKnown{}},
			call: planCall(t, `member = [{name = "a", serial = "2"}, {name = "b", serial = "1"}]`,
				`member = [{name = "a"}, {name = "b"}]`,
				`member = [{name = "a", serial = unknown}, {name = "b", serial = unknown}]`),
			want: `member = [{name = "a", serial = "2"}, {name = "b", serial = "1"}]`,
		},

		"kept in a computed block": {
			mend: Mend{Path: "only", Kind: KeepKnown{}},
			call: legacy(planCall(t, `only = [{name = "a"}]`, ``, `only = unknown`)), want: `only = [{name = "a"}]`,
		},

		"the configured spelling": {
			mend: Mend{Path: "name", Kind: Case}, call: planCall(t, "null", `name = "A"`, `name = "a"`),
			want: `name = "A"`,
		},
		"an edit of case is sent": {
			mend: Mend{Path: "name", Kind: Case}, call: planCall(t, `name = "a"`, `name = "A"`, `name = "A"`),
		},
		"no update for a replacement": {
			mend:  Mend{Path: "name", Kind: Duration},
			call:  planCall(t, `name = "60"`, `name = "1m", size = 1`, `name = "1m", size = 1`, "name"),
			aside: WouldNotReplace,
		},
	} {
		t.Run(name, func(t *testing.T) {
			refresh := contract.ReadCall{Prior: c.call.Prior, Result: c.call.Prior}
			if c.stored != "" {
				refresh.Prior = value(t, c.stored)
			}
			plan := NewSet([]Mend{c.mend}).Plan(Planning{c.call, &refresh, func(_, _ cty.Value) *contract.PlanCall {
				return nil
			}})
			got, outcome := plan.Shown.Planned, plan.Outcome
			if c.want != "" {
				expect(t, got, c.want)
			} else if !got.RawEquals(c.call.Planned) {
				t.Errorf("the plan became %#v", got)
			}
			var aside Reason
			for _, a := range outcome.Aside {
				aside += a.Reason
			}
			if aside != c.aside || (len(outcome.Acted) > 0) != (c.want != "") {
				t.Errorf("outcome: %+v", outcome)
			}
		})
	}
}

func TestRecompute(t *testing.T) {
	byName := Mend{Path: "start", Kind: RecomputeWhen{"name"}}
	const prior = `name = "a", start = "s"`
	for name, c := range map[string]struct {
		mend                   Mend
		call                   contract.PlanCall
		wantPrior, wantPlanned string
	}{
		"changed": {byName, planCall(t, prior, `name = "b"`, `name = "b", start = "s"`), `name = "a"`,
			`name = "b", start = unknown`},
		"unknown": {byName, planCall(t, prior, `name = unknown`, `name = unknown, start = "s"`), `name = "a"`,
			`name = unknown, start = unknown`},
		"removed": {byName, planCall(t, prior, ``, `start = "s"`), `name = "a"`, `start = unknown`},
		"another change": {
			byName, planCall(t, prior, `name = "a", size = 1`, prior+`, size = 1`), prior, prior + `, size = 1`,
		},
		"configured": {byName, planCall(t, prior, `name = "b", start = "s"`, `name = "b", start = "s"`), prior,
			`name = "b", start = "s"`},
		"would replace": {byName, planCall(t, prior, `name = "b"`, `name = "b", start = "s"`, "start"), prior,
			`name = "b", start = "s"`},
		"each block by its own argument": {
			Mend{Path: "rule.start", Kind: RecomputeWhen{"rule.name"}},
			planCall(t, `rule = [{name = "a", start = "s"}, {name = "b", start = "t"}]`,
				`rule = [{name = "a"}, {name = "c"}]`,
				`rule = [{name = "a", start = "s"}, {name = "c", start = "t"}]`),
			`rule = [{name = "a", start = "s"}, {name = "b"}]`,
			`rule = [{name = "a", start = "s"}, {name = "c", start = unknown}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := NewSet([]Mend{c.mend}).Plan(replay(c.call, nil)).Own
			expect(t, got.Prior, c.wantPrior)
			expect(t, got.Planned, c.wantPlanned)
		})
	}
}

func TestFill(t *testing.T) {
	set := NewSet([]Mend{{Path: "etag", Kind: FillUnknown{}}, {Path: "id", Kind: FillUnknown{}}})
	for name, c := range map[string]struct{ result, read, want string }{
		"from a read":             {`etag = unknown, name = "a"`, `etag = "1", name = "b"`, `etag = "1", name = "a"`},
		"with null":               {`etag = unknown`, `name = "a"`, ``},
		"not after a failed read": {`etag = unknown`, "null", `etag = unknown`},
		"only what is named": {`etag = unknown, status = unknown`, `etag = "1", status = "up"`,
			`etag = "1", status = unknown`},
		"never a null id": {`etag = unknown, id = unknown`, `name = "a"`, `etag = unknown, id = unknown`},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := set.Apply(applying(t, ``, c.result, c.read))
			expect(t, got, c.want)
		})
	}
}

func TestRebaseKeepsWhatIgnoreChangesHasUndone(t *testing.T) {
	own, mended, received := `etag = "1", size = 2`, `etag = unknown, size = 2`, `etag = unknown, size = 1`
	expect(t, Rebase(value(t, own), value(t, mended), value(t, received)), `etag = "1", size = 1`)
}

func TestCheckNamesTheMistake(t *testing.T) {
	for want, m := range map[string]Mend{
		`has no attribute "zone". Did you mean "zones"?`:        {Path: "zone", Kind: Order},
		`"named" has no attribute "nam". Did you mean "name"?`:  {Path: "named.nam", Kind: Case},
		`"rule" has no attribute "0". A path has no positions`:  {Path: "rule.0.name", Kind: Case},
		`"zones" has no attributes inside it`:                   {Path: "zones.0", Kind: Case},
		"write-only":                                            {Path: "token", Kind: Case},
		"needs a list":                                          {Path: "hosts", Kind: Order},
		"compares strings":                                      {Path: "size", Kind: Duration},
		"fill_unknown needs a computed":                         {Path: "name", Kind: FillUnknown{}},
		"keep_known needs a computed":                           {Path: "tags.a", Kind: KeepKnown{}},
		"recompute_when needs a computed":                       {Path: "name", Kind: RecomputeWhen{"size"}},
		"on the id":                                             {Path: "id", Kind: RecomputeWhen{"size"}},
		`in recompute_when, the resource type has no attribute`: {Path: "start", Kind: RecomputeWhen{"sise"}},
		"lists the attribute itself":                            {Path: "start", Kind: RecomputeWhen{"start"}},
		`in when_changed, the resource type has no`: {
			Path: "etag", Kind: PlanUnknown{WhenChanged: []string{"sise"}},
		},
		`in where, "tags" is not a string`:   {Path: "name", Kind: Case, Where: Where{"tags": "a"}},
		`in where, the resource type has no`: {Path: "name", Kind: Case, Where: Where{"nam": "a"}},
		"server_adds needs a map":            {Path: "zones", Kind: ServerAdds{"a"}},
		"a whole value of the attribute": {
			Path: "zones", Kind: Skip{cty.StringVal("a"), cty.EmptyTupleVal},
		},
		`"etag" is not an argument`: {Path: "start", Kind: RecomputeWhen{"etag"}},
	} {
		m.Origin = "asplanned.hcl:3"
		if err := m.Check(example); err == nil || !strings.HasPrefix(err.Error(), "asplanned.hcl:3: ") ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestCheckAllowsAListUnderAKey(t *testing.T) {
	object := schema.NewObject(optional("groups", cty.Map(cty.List(cty.String))))
	if err := (Mend{Path: "groups.admins", Kind: Order}).Check(object); err != nil {
		t.Error(err)
	}
}
