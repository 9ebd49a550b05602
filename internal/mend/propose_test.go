package mend

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
)

func listed(call contract.PlanCall, sensitive ...cty.Path) *timeline.Object {
	listing := &timeline.Listing{Action: call.Action(), Sensitive: sensitive}
	return &timeline.Object{Type: "a_b", Schema: example, Plan: &call, Listing: listing}
}

// condensed returns the path and the arguments of each mend on one line.
func condensed(mends []Mend) string {
	text := regexp.MustCompile(`(?m)^\s*#.*|^}$|mend "a_b"|" \{$`).ReplaceAllString(Format(mends), "")
	return strings.Join(strings.Fields(strings.ReplaceAll(text, `"`, "")), " ")
}

func TestProposalsAreNarrowAndEmptyThePlan(t *testing.T) {
	const two = `{name = "a", args = ["1"]}, {name = "b", args = ["2"]}`
	for name, c := range map[string]struct{ prior, config, want string }{
		"a value":      {`size = 1`, `size = 2`, `size skip = { from = 1 to = 2 }`},
		"added keys":   {`tags = {a = "1", "x/y" = "2"}`, `tags = {a = "1"}`, `tags server_adds = [x/y]`},
		"the only key": {`tags = {a = "1"}`, ``, `tags server_adds = [a]`},
		"a lost key":   {`tags = {a = "1"}`, `tags = {a = "1", b = "2"}`, `tags.b skip = { from = null to = 2 }`},
		"an odd key": {`tags = {"a b" = "1"}`, `tags = {"a b" = "2"}`,
			`tags skip = { from = { a b = 1 } to = { a b = 2 } }`},
		"in JSON": {
			`start = "{\"a\":[{\"b\":1,\"c\":2}],\"d\":0}"`, `start = "{ \"a\": [{\"b\": 1}] }"`,
			`start server_adds = [a.c, d]`,
		},
		"in YAML":            {`start = "a:\n  b: 1\n  c: 2\n"`, `start = "a: {b: 1}"`, `start server_adds = [a.c]`},
		"in a dynamic value": {`body = {a = {b = 1, c = 2}}`, `body = {a = {b = 1}}`, `body server_adds = [a.c]`},
		"in a secret": {`secrets = {a = 1, private = 2}`, `secrets = {a = 1}`,
			`secrets server_adds = [` + digestOf("private") + `]`},
		"in a set": {
			`member = [` + two + `]`, `member = [{name = "a", args = ["3"]}, {name = "b", args = ["2"]}]`,
			`member.args skip = { from = [1] to = [3] }`,
		},
		"an added block": {
			`member = [{name = "a", serial = "s"}]`, ``, `member skip = { from = [{ name = a }] to = [] }`,
		},
		"a block whose neighbour could make the same edit": {
			`rule = [{name = "a"}, {name = "b"}]`, `rule = [{name = "a", args = ["1"]}, {name = "b"}]`,
			`rule skip = { from = [{ name = a }, { name = b }] to = [{ args = [1] name = a }, { name = b }] }`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			call := planCall(t, c.prior, c.config, c.config)
			mends, err := Propose(listed(call), nil)
			if got := condensed(mends); err != nil || got != c.want {
				t.Fatalf("got %s, %v", got, err)
			}
			plan := NewSet(mends).Plan(planningAsProposed(call))
			if violations := contract.JudgePlan(plan.Shown); plan.Shown.Action() != contract.NoOp ||
				len(violations) > 0 && !violations[0].Tolerated {
				t.Errorf("the plan is %s, with %v", plan.Shown.Action(), violations)
			}
		})
	}
}

// planningAsProposed has a provider that plans whatever the CLI proposes.
func planningAsProposed(call contract.PlanCall) Planning {
	return Planning{PlanCall: call, Ask: func(prior, config cty.Value) *contract.PlanCall {
		answer := call
		answer.Prior, answer.Config, answer.Planned = prior, config, contract.Propose(example, prior, config)
		return &answer
	}}
}

func TestWhatCannotBeProposed(t *testing.T) {
	change := planCall(t, `tags = {a = "1"}`, `tags = {a = "2"}`, `tags = {a = "2"}`)
	onTheWire := listed(change)
	onTheWire.Listing = nil
	for i, c := range []struct {
		o    *timeline.Object
		only []cty.Path
		want error
	}{
		{o: listed(change, cty.GetAttrPath("tags")), want: ErrSensitive},
		{o: listed(change, cty.GetAttrPath("tags").IndexString("a")), want: ErrSensitive},
		{o: listed(planCall(t, `secrets = {a = 1}`, `secrets = {a = 2}`, `secrets = {a = 2}`)), want: ErrSensitive},
		{o: onTheWire, want: ErrSensitive},
		{o: listed(planCall(t, `name = "a"`, `name = unknown`, `name = unknown`)), want: ErrUnknown},
		{o: listed(planCall(t, "null", `name = "a"`, `name = "a"`)), want: ErrNoChange},
		{o: listed(change), only: []cty.Path{cty.GetAttrPath("size")}, want: ErrNoChange},
	} {
		if mends, err := Propose(c.o, nil, c.only...); !errors.Is(err, c.want) || mends != nil {
			t.Errorf("case %d: got %v, %v", i, mends, err)
		}
	}
}

func TestAProposalHoldsNoConfiguredTextThatThePlanReplaces(t *testing.T) {
	mends, err := Propose(listed(planCall(t, `zones = ["old hash"]`, `zones = ["secret"]`, `zones = ["hash"]`)), nil)
	if got := condensed(mends); err != nil || got != `zones skip = { from = [old hash] to = [hash] }` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWhereFor(t *testing.T) {
	object := func(id, config string, sensitive ...cty.Path) *timeline.Object {
		state := fmt.Sprintf("id = %q, %s", id, config)
		return listed(planCall(t, state, config, state), sensitive...)
	}
	secretName := cty.GetAttrPath("name")
	for want, objects := range map[string][]*timeline.Object{
		"map[name:a] <nil>":      {object("1", `name = "a", start = "s"`)},
		"map[] <nil>":            {object("1", `size = 1`)},
		"map[tags.Name:x] <nil>": {object("1", `name = "a", tags = {Name = "x"}`), object("2", `name = "a"`)},
		"map[only.name:x] <nil>": {object("1", `only = [{name = "x"}]`), object("2", `only = [{name = "y"}]`)},
		"map[name:a size:1] <nil>": {object("1", `name = "a", size = 1`), object("2", `name = "a"`),
			object("3", `size = 1`)},
		"map[id:1] <nil>":               {object("1", `name = "a"`, secretName), object("2", `name = "b"`)},
		"map[] " + ErrAmbiguous.Error(): {object("1", `name = "a"`), object("1", `name = "a"`)},
	} {
		if got := fmt.Sprint(WhereFor(objects[0], objects)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatAnUpdateSendsBesideASkip(t *testing.T) {
	for name, c := range map[string]struct{ prior, config, sent string }{
		"what is not read back":   {``, `zones = ["a"]`, `zones = ["a"]`},
		"an element of another":   {`zones = ["x", "a"]`, `zones = ["a"]`, `zones = ["x", "a"]`},
		"the configured spelling": {`zones = ["a"]`, `zones = ["A;"]`, `zones = ["A;"]`},
		"both":                    {`hosts = ["a", "x"]`, `hosts = ["A", "b"]`, `hosts = ["A", "b", "x"]`},
		"a similar block of another": {
			`member = [{name = "x", args = ["1"]}]`, `member = [{name = "a", args = ["1"]}, {name = "b"}]`,
			`member = [{name = "a", args = ["1"]}, {name = "b"}, {name = "x", args = ["1"]}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			mends, err := Propose(listed(planCall(t, c.prior, c.config, c.config)), nil)
			const edit = "size = 1, "
			plan := NewSet(mends).Plan(planningAsProposed(planCall(t, c.prior, edit+c.config, edit+c.config)))
			if err != nil {
				t.Fatal(err)
			}
			expect(t, plan.Own.Planned, edit+c.sent)
			expect(t, plan.Shown.Planned, edit+c.prior)
		})
	}
}

func TestASkipDoesNotTurnOffTheCheckOfAnInvalidPlan(t *testing.T) {
	call := planCall(t, `size = 1`, `size = 2, name = "A"`, `size = 2, name = "a"`)
	invalid := Planning{PlanCall: call, Ask: func(_, config cty.Value) *contract.PlanCall {
		answer := call
		answer.Config = config
		return &answer
	}}
	skips := NewSet([]Mend{{Path: "size", Kind: Skip{From: cty.NumberIntVal(1), To: cty.NumberIntVal(2)}}})
	if plan := skips.Plan(invalid); len(plan.Acted) != 1 || plan.Shown.Legacy {
		t.Errorf("acted: %v, as the legacy SDK: %t", plan.Acted, plan.Shown.Legacy)
	}
}

func TestAResultGetsTheSideOfASkipThatWasPlanned(t *testing.T) {
	lostKey := NewSet([]Mend{{Path: "tags.a",
		Kind: Skip{From: cty.NullVal(cty.DynamicPseudoType), To: cty.StringVal("1")}}})
	for name, c := range map[string]struct{ planned, result, want string }{
		"an update returns what was sent": {``, `tags = {a = "1"}`, ``},
		"a create returns what is read":   {`tags = {a = "1"}`, ``, `tags = {a = "1"}`},
		"another value":                   {``, `tags = {a = "2"}`, `tags = {a = "2"}`},
	} {
		t.Run(name, func(t *testing.T) {
			call := applying(t, c.planned, c.result, "null")
			call.Sent = value(t, `tags = {a = "1"}`)
			got, _ := lostKey.Apply(call)
			expect(t, got, c.want)
		})
	}
}

func TestPatternsOfKeys(t *testing.T) {
	for pattern, want := range map[string]bool{
		"link:/a/b": true, "link:*": true, "*/b": true, "*:*/*": true, "*": true,
		"link": false, "link:/a/b/*": false, "*/a": false, "link:/a/b*b": false, "link:/?/b": false,
	} {
		if (ServerAdds{pattern}).names("link:/a/b") != want {
			t.Errorf("%s: want %t", pattern, want)
		}
	}
}
