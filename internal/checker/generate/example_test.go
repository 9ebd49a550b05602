package generate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

type fields = map[string]scenario.Value

// fromExample returns the first scenarios for a real target that takes everything.
func fromExample(object *schema.Object, example fields, count int) (*Generator, []scenario.Scenario) {
	g := New(&schema.Resource{Name: "thing", Object: object}, Options{Seed: 1, Examples: []scenario.Value{scenario.Object(example)}, RealTarget: true})
	var played []scenario.Scenario
	for range count {
		generated := g.Next()
		g.Learn(generated, Feedback{Accepted: len(generated.Steps)})
		played = append(played, generated.Scenario)
	}
	return g, played
}

func TestTheExamplesOwnValuesAreRespeltBeforeOtherArgumentsAreSet(t *testing.T) {
	all := []*schema.Field{block("spec", block("container", argument("limits", cty.Map(cty.String), "")))}
	for i := range 100 {
		all = append(all, argument(fmt.Sprint("other", i), cty.String, ""))
	}
	limits := scenario.Object(fields{"cpu": scenario.Text("2"), "memory": scenario.Text("512Mi")})
	container := scenario.List(scenario.Object(fields{"limits": limits}))
	_, played := fromExample(schema.NewObject(all...), fields{"spec": scenario.List(scenario.Object(fields{"container": container}))}, 14)
	for _, want := range []string{`cpu = "2000m"`, `memory = "524288Ki"`} {
		if !strings.Contains(spelt(played), want) {
			t.Errorf("%s is not among the first scenarios", want)
		}
	}
}

func TestTheFirstScenarioOnARealTargetMovesEveryBlockOfTheExample(t *testing.T) {
	rule := func(id string) scenario.Value { return scenario.Object(fields{"id": scenario.Text(id)}) }
	object := schema.NewObject(block("rule", argument("id", cty.String, "")))
	_, played := fromExample(object, fields{"rule": scenario.List(rule("a"), rule("b"), rule("c"))}, 1)
	if steps := played[0].Steps; len(steps) != 2 || !steps[1].Config.Fields["rule"].Equal(scenario.List(rule("c"), rule("a"), rule("b"))) {
		t.Errorf("got %s", spelt(played))
	}
}

func TestAwkwardTextKeepsTheExamplesFormAndItsHost(t *testing.T) {
	object := schema.NewObject(argument("cname", cty.String, ""), argument("prefix", cty.String, ""))
	_, played := fromExample(object, fields{"cname": scenario.Text("ns.example.test."), "prefix": scenario.Text("logs/")}, 20)
	for _, want := range []string{`"bücher.ns.example.test."`, `"logsé/"`} {
		if !strings.Contains(spelt(played), want) {
			t.Errorf("%s was not tried", want)
		}
	}
	for _, other := range lookalikes("example.test") {
		if !strings.HasSuffix("."+strings.ToLower(other), ".example.test") {
			t.Errorf("%s is another's host", other)
		}
	}
}

func TestTheSurveyIsLeftUnfinishedOnlyWhileItHasCases(t *testing.T) {
	example := fields{"name": scenario.Text("web")}
	early, _ := fromExample(role.Object, example, 3)
	late, _ := fromExample(role.Object, example, 200)
	if a, b := early.SurveyLeft(), late.SurveyLeft(); a < 5 || b != 0 {
		t.Errorf("%d cases are left after 3 scenarios, and %d after 200", a, b)
	}
}

func TestOnlyWhatAnErrorOffersBecomesAValue(t *testing.T) {
	isArgument := func(word string) bool { return slices.Contains([]string{"value", "value_wo"}, word) }
	for text, want := range map[string][]string{
		"\"value\": only one of `value,value_wo` can be specified, but `value,value_wo` were specified.": nil,
		`operation "PutParameter" failed in "eu-west"`:                                                   nil,
		"the label is too long for a record with the TTL 300":                                            nil,
		`got "x", expected one of "Gold", "Tin"`:                                                         {"Gold", "Tin"},
		"tier must be gold or tin":                                                                       {"gold", "tin"},
		"expected a length of at least 3":                                                                {"aaa"},
	} {
		p := &pool{kind: scenario.String}
		p.addFromText(priorFromError, text, isArgument)
		if got := each(p.candidates, func(c *candidate) string { return c.value.Text }); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestAFormatIsNotInferredFromAWordInTheMiddleOfAName(t *testing.T) {
	for name, sample := range map[string]string{"capacity_reservation_preference": "1Gi", "permissions_boundary": "0700"} {
		r := &schema.Resource{Name: "thing", Object: schema.NewObject(argument(name, cty.String, ""))}
		if newPool(r, scenario.Path{}.Key(name), scenario.String).find(scenario.Text(sample)) != nil {
			t.Errorf("%s gets %s", name, sample)
		}
	}
}

func TestAWorkaroundIsTriedWithOtherValuesOfTheFailingBlockOnly(t *testing.T) {
	policy := block("policy", argument("role", cty.String, ""), argument("usage", cty.Bool, ""))
	r := &schema.Resource{Name: "thing", Object: schema.NewObject(argument("name", cty.String, ""), policy)}
	sample := scenario.List(scenario.Object(fields{"role": scenario.Text("abc ")}))
	s := scenario.Applying(r.Name, scenario.Object(fields{"name": scenario.Text("n"), "policy": sample}))
	want := `{ name = "n", policy = [{ role = "abc ", usage = true }] }{ name = "n", policy = [{ role = "a" }] }`
	if got := spelt(WithOtherValues(r, nil, s, []string{"policy"})); got != want {
		t.Errorf("got %s", got)
	}
}
