package mend

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

// spell writes the meaning with a number, which is 0 or more, in a way chosen at random.
func spell(random *rand.Rand, equivalence Equivalence, n int) cty.Value {
	text := func(formats ...string) cty.Value { return cty.StringVal(formats[random.IntN(len(formats))]) }
	f := fmt.Sprintf
	switch equivalence {
	case Empty:
		values := []cty.Value{cty.NullVal(cty.String), cty.StringVal(""), cty.Zero, cty.False, cty.ListValEmpty(cty.Bool), cty.MapValEmpty(cty.Bool)}
		v := values[random.IntN(len(values))]
		if n == 0 {
			return []cty.Value{v, cty.ObjectVal(map[string]cty.Value{"a": v})}[random.IntN(2)]
		}
		return cty.ObjectVal(map[string]cty.Value{"a": v, "b": cty.NumberIntVal(int64(n))})
	case Order:
		// The same elements, in other numbers.
		elements := slices.Concat(slices.Repeat([]cty.Value{cty.StringVal("a")}, n), slices.Repeat([]cty.Value{cty.StringVal("b")}, 12-n))
		random.Shuffle(len(elements), func(i, j int) { elements[i], elements[j] = elements[j], elements[i] })
		return cty.ListVal(elements)
	case Case:
		return text(f("db-%d", n), f("DB-%d", n), f("Db-%d", n))
	case Whitespace:
		return text(f("a\n%sb", strings.Repeat(" ", n)), f(" a \r\n%sb\n", strings.Repeat(" ", n)))
	case Number:
		return text(f("%d", n), f("%d.00", n), f("%de-1", 10*n))
	case JSON:
		return text(f(`{"a":%d,"b":[]}`, n), f("{\n \"b\": [ ],\n \"a\": %d.0\n}", n))
	case YAML:
		return text(f("a: %d\nb: [x]", n), f("b:\n- 'x' # note\na: %d\n", n))
	case Duration:
		return text(f("%dm", n), f("%d", 60*n), f("PT%dM", n), (time.Duration(n) * time.Minute).String())
	case Quantity:
		return text(f("%dKi", n), f("%d", 1024*n), f("%dm", 1024000*n))
	case Timestamp:
		instant := time.Unix(1893456000, int64(n)*1e6).In(time.FixedZone("", 1800*(random.IntN(40)-20)))
		return text(instant.Format(time.RFC3339Nano), instant.UTC().Format("2006-01-02 15:04:05.000000"), instant.UTC().String(), f("%d", instant.UnixMilli()))
	case CIDR:
		address := netip.AddrFrom16([16]byte{0xfd, 15: byte(n)})
		return text(address.String(), address.StringExpanded()+"/128", strings.ToUpper(address.String()))
	case TrailingDot:
		return text(f("h%d.test", n), f("h%d.test.", n))
	}
	panic(equivalence)
}

func TestEachEquivalenceHoldsExactlyBetweenSpellingsOfOneMeaning(t *testing.T) {
	holder := schema.NewObject(optional("v", cty.DynamicPseudoType))
	hold := func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"v": v}) }
	for _, equivalence := range Equivalences() {
		set := NewSet(equivalent("v", equivalence))
		holds := func(a, b cty.Value) bool {
			kept, _ := set.Read(contract.ReadCall{Schema: holder, Prior: hold(a), Result: hold(b)})
			return kept.RawEquals(hold(a))
		}
		random := rand.New(rand.NewPCG(1, 2))
		for range 500 {
			m, n := random.IntN(4), random.IntN(4)
			a, b := spell(random, equivalence, m), spell(random, equivalence, n)
			if !holds(a, a) || holds(a, b) != (m == n) || holds(b, a) != (m == n) {
				t.Fatalf("%s: %#v and %#v: reflexive %t, one way %t, the other %t", equivalence, a, b, holds(a, a), holds(a, b), holds(b, a))
			}
		}
	}
}

func TestOnlyWhatMeansTheSameIsRespelt(t *testing.T) {
	for name, c := range map[string]struct {
		mends                 []Mend
		planned, result, want string
	}{
		"another attribute": {equivalent("name", Case), `start = "A"`, `start = "a"`, `start = "a"`},
		"does not parse":    {equivalent("name", Duration), `name = "soon"`, `name = "0"`, `name = "0"`},
		"two at once":       {equivalent("name", Case, TrailingDot), `name = "A.test"`, `name = "a.test."`, `name = "A.test"`},
		"drift beside it":   {equivalent("tags", Case), `tags = {a = "X", b = "Y"}`, `tags = {a = "x", b = "z", c = ""}`, `tags = {a = "X", b = "z", c = ""}`},
		"a map's keys":      {equivalent("tags", Case, Empty), `tags = {A = "x", b = ""}`, `tags = {a = "x"}`, `tags = {a = "x"}`},
		"one key with dots": {equivalent("tags.a.b", Case), `tags = {"a.b" = "X", a = "X"}`, `tags = {"a.b" = "x", a = "x"}`, `tags = {"a.b" = "X", a = "x"}`},
		"a removed element": {equivalent("zones", Order, Empty), `zones = ["a"]`, `zones = ["", "a"]`, `zones = ["", "a"]`},
		"a set that grew":   {equivalent("hosts", Case), `hosts = ["A"]`, `hosts = ["a", "A"]`, `hosts = ["a", "A"]`},
		"a set that shrank": {equivalent("hosts", Case), `hosts = ["a", "A"]`, `hosts = ["a"]`, `hosts = ["a"]`},
		"a set of blocks": {
			equivalent("member.name", Case), `member = [{name = "B", serial = unknown}, {name = "a", serial = unknown}]`,
			`member = [{name = "a", serial = "1"}, {name = "b", serial = "2"}]`, `member = [{name = "a", serial = "1"}, {name = "B", serial = "2"}]`,
		},
		"the order of inner lists": {
			equivalent("rule", Order), `rule = [{name = "b", args = ["y", "x"]}, {name = "a"}]`,
			`rule = [{name = "a"}, {name = "b", args = ["x", "y"]}]`, `rule = [{name = "b", args = ["x", "y"]}, {name = "a"}]`,
		},
		"a map of objects":             {equivalent("named.name", Case), `named = {k = {name = "A"}}`, `named = {k = {name = "a"}}`, `named = {k = {name = "A"}}`},
		"a single empty block":         {equivalent("only", Empty), ``, `only = [{name = ""}]`, ``},
		"an empty block in a list":     {equivalent("rule", Empty), ``, `rule = [{name = ""}]`, `rule = [{name = ""}]`},
		"one empty choice for another": {equivalent("body", Empty), `body = {block = {}}`, `body = {allow = {}}`, `body = {allow = {}}`},
		"a block below the attribute":  {equivalent("body", Empty), `body = {a = {b = ""}}`, `body = {a = null}`, `body = {a = null}`},
		"a dynamic value": {
			slices.Concat(equivalent("body.items.cpu", Quantity), equivalent("body.ca", Empty), equivalent("body.added", Empty)),
			`body = {items = [{cpu = 1}, {cpu = "2"}], ca = false, other = ""}`, `body = {items = [{cpu = "1000m"}, {cpu = "3"}], added = 0}`,
			`body = {items = [{cpu = 1}, {cpu = "3"}], ca = false}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, outcome := NewSet(c.mends).Apply(applying(t, c.planned, c.result, "null"))
			expect(t, got, c.want)
			if acted := len(outcome.Acted) > 0; acted != (c.want != c.result) {
				t.Errorf("acted: %t", acted)
			}
		})
	}
}

func TestOnlyAMendThatWasNeededCounts(t *testing.T) {
	set := NewSet(equivalent("name", Whitespace, Case, Empty))
	_, outcome := set.Read(contract.ReadCall{Schema: example, Prior: value(t, `name = "A"`), Result: value(t, `name = "a"`)})
	if len(outcome.Acted) != 1 || outcome.Acted[0].Equivalence() != Case {
		t.Errorf("acted: %+v", outcome.Acted)
	}
}

func BenchmarkRespellingASetOf1000Blocks(b *testing.B) {
	build := func(format string, serial func(int) cty.Value) cty.Value {
		var members []cty.Value
		for i := range 1000 {
			member := element().Empty().AsValueMap()
			member["name"], member["serial"] = cty.StringVal(fmt.Sprintf(format, i)), serial(i)
			members = append(members, cty.ObjectVal(member))
		}
		attributes := example.Empty().AsValueMap()
		attributes["member"] = cty.SetVal(members)
		return cty.ObjectVal(attributes)
	}
	call := contract.ApplyCall{
		Schema: example, Prior: cty.NullVal(example.Type), Config: noConfig,
		Planned: build("Host-%d", func(int) cty.Value { return cty.UnknownVal(cty.String) }),
		Result:  build("host-%d", func(i int) cty.Value { return cty.StringVal(fmt.Sprint(i)) }),
	}
	for b.Loop() {
		NewSet(equivalent("member.name", Case)).Apply(Applying{ApplyCall: call})
	}
}

func TestAValueIsReadAsADurationOrAsAQuantityButNotAsBoth(t *testing.T) {
	set := NewSet(equivalent("name", Duration, Quantity, Case))
	for answer, want := range map[string]bool{"0.5": true, "30000": true, "PT500M": true, "30k": false, "500M": false} {
		prior := value(t, `name = "500m"`)
		kept, _ := set.Read(contract.ReadCall{Schema: example, Prior: prior, Result: value(t, fmt.Sprintf("name = %q", answer))})
		if got := kept.RawEquals(prior); got != want {
			t.Errorf("500m is equivalent to %s: got %t, want %t", answer, got, want)
		}
	}
}
