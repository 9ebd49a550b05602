package generate

import (
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

func argument(name string, t cty.Type, description string) *schema.Field {
	return &schema.Field{Name: name, Type: t, Optional: true, Description: description}
}

var resource = &schema.Resource{Name: "a_thing", Object: schema.NewObject(
	argument("filename", cty.String, "Such as `/etc/passwd` or `../up`."),
	argument("host", cty.String, "Such as `192.0.2.1` or `db`."),
	argument("endpoint_url", cty.String, "Defaults to `https://example.invalid`."),
	argument("note", cty.String, "Such as `/etc/passwd`, `~/x`, `example.invalid` or `192.0.2.1`."),
	argument("length", cty.Number, "Between 1 and 999999999."),
	argument("wait_duration", cty.String, "Such as `30m`."),
	argument("starts", cty.String, "In RFC3339 format."),
	argument("names", cty.List(cty.String), ""),
	argument("tags", cty.Map(cty.String), ""),
	argument("manifest", cty.DynamicPseudoType, ""),
	&schema.Field{Name: "id", Type: cty.String, Optional: true, Computed: true},
	&schema.Field{Name: "rule", Block: true, Nesting: schema.List, MinItems: 1, MaxItems: 2, Nested: schema.NewObject(
		&schema.Field{Name: "days", Type: cty.Number, Required: true}, argument("on", cty.Bool, ""))})}

// accepted returns scenarios for a provider that takes everything.
func accepted(options Options, count int) []scenario.Scenario {
	g := New(resource, options)
	var all []scenario.Scenario
	for range count {
		generated := g.Next()
		g.Learn(generated, Feedback{Accepted: len(generated.Steps)})
		all = append(all, generated.Scenario)
	}
	return all
}

func TestEveryScenarioFitsTheSchemaAndStaysHarmless(t *testing.T) {
	harmless := map[string]func(string) bool{
		"filename": filepath.IsLocal,
		"host": func(s string) bool {
			address, err := netip.ParseAddr(strings.TrimSpace(s))
			return err == nil && address.IsLoopback() || strings.EqualFold(strings.TrimSpace(s), "localhost")
		},
		"endpoint_url": func(s string) bool {
			address, err := url.Parse(s)
			return err == nil && slices.Contains([]string{"127.0.0.1:1", "localhost:1"}, address.Host)
		},
		"note":          func(s string) bool { return !strings.ContainsAny(s, "/~.") },
		"wait_duration": func(s string) bool { return s != "30m" && s != "1h" },
		"length": func(s string) bool {
			n, err := strconv.ParseFloat(s, 64)
			return err == nil && n <= modestSize
		},
		"id": func(string) bool { return false },
	}
	for _, s := range accepted(Options{Seed: 1}, 1500) {
		for _, step := range s.Steps {
			if _, err := scenario.Decode(step.Config, resource.Object); err != nil {
				t.Fatalf("%v in %s", err, step.Config)
			}
			for name, ok := range harmless {
				if v := step.Config.Fields[name]; strings.TrimSpace(v.Text) != "" && !ok(v.Text) {
					t.Fatalf("%s = %s", name, v)
				}
			}
		}
	}
}

func TestTheSearchTriesEachKindOfThing(t *testing.T) {
	example := scenario.Object(map[string]scenario.Value{
		"rule":     scenario.List(scenario.Object(map[string]scenario.Value{"days": scenario.Num("1")})),
		"names":    scenario.List(scenario.Text("x"), scenario.Text("y")),
		"manifest": scenario.Object(map[string]scenario.Value{"spec": scenario.Object(map[string]scenario.Value{"ttl": scenario.Text("60m")})}),
	})
	var seen strings.Builder
	for _, s := range accepted(Options{Seed: 1, Examples: []scenario.Value{example}}, 1500) {
		for i, step := range s.Steps {
			seen.WriteString(step.Config.String())
			for _, path := range step.Config.Unknowns() {
				seen.WriteString(" " + strconv.Itoa(i+1) + "?" + path.String() + " ")
			}
		}
	}
	for _, want := range []string{
		" 1?length ", " 2?length ", " 2?names[1] ", " 2?rule ", "?manifest.spec.ttl ", `ttl = "1h0m0s"`, `names = ["y", "x"]`, "names = []", "tags = {}",
		"a = null", "days = 0", "days = -1", "days = 2147483648", `starts = "2020-`, `starts = "2090-`, `+02:00"`, `note = ""`, `= "A"`,
	} {
		if !strings.Contains(seen.String(), want) {
			t.Errorf("it never tried %s", want)
		}
	}
}

func TestTheCommonestCasesComeEarlyOnAnySeed(t *testing.T) {
	small := &schema.Resource{Name: "a_thing", Object: schema.NewObject(
		argument("count", cty.Number, ""), argument("start_time", cty.String, ""), argument("tags", cty.Map(cty.String), ""),
		argument("upper", cty.Bool, ""), argument("lower", cty.Bool, ""))}
	for seed := range uint64(20) {
		g := New(small, Options{Seed: seed})
		var seen strings.Builder
		for range 26 {
			generated := g.Next()
			g.Learn(generated, Feedback{Accepted: len(generated.Steps)})
			for _, name := range generated.Steps[0].Config.Keys() {
				if v := generated.Steps[0].Config.Fields[name]; v.Kind != scenario.Null {
					seen.WriteString(name + " = " + v.String() + " ")
				}
			}
			for _, path := range generated.Steps[1].Config.Unknowns() {
				seen.WriteString(" ?" + path.String() + " ")
			}
		}
		for _, want := range []string{
			"lower = false upper = false", "count = 0 ", "count = -1", `"2020-`, `start_time = ""`, "tags = {}", " ?count ", " ?start_time ", " ?tags ", " ?upper ",
		} {
			if !strings.Contains(seen.String(), want) {
				t.Errorf("seed %d never tried %s", seed, want)
			}
		}
	}
}

func TestOnARealTargetBlocksAreMovedFirst(t *testing.T) {
	rule := func(days string) scenario.Value {
		return scenario.Object(map[string]scenario.Value{"days": scenario.Num(days)})
	}
	example := scenario.Object(map[string]scenario.Value{"rule": scenario.List(rule("11"), rule("22")), "note": scenario.Text("x"), "length": scenario.Num("1")})
	moved := 0
	for seed := range uint64(20) {
		steps := accepted(Options{Seed: seed, Examples: []scenario.Value{example}, RealTarget: true}, 2)[1].Steps
		if steps[1].Config.Fields["rule"].Items[0].Known().Equal(rule("22")) {
			moved++
		}
	}
	if moved < 15 {
		t.Errorf("the first edit moved a rule on only %d of 20 seeds", moved)
	}
}

func TestOnARealTargetNoConditionToWaitForIsMadeUp(t *testing.T) {
	waiting := &schema.Resource{Name: "a_thing", Object: schema.NewObject(
		argument("note", cty.String, ""), argument("wait_for", cty.Map(cty.String), ""),
		&schema.Field{Name: "wait", Block: true, Nesting: schema.List, Nested: schema.NewObject(argument("status", cty.String, ""))})}
	given := scenario.List(scenario.Object(map[string]scenario.Value{"status": scenario.Text("Ready")}))
	for _, realTarget := range []bool{true, false} {
		g := New(waiting, Options{Examples: []scenario.Value{scenario.Object(map[string]scenario.Value{"wait": given})}, RealTarget: realTarget})
		madeUp := false
		for range 200 {
			generated := g.Next()
			g.Learn(generated, Feedback{Accepted: len(generated.Steps)})
			for _, step := range generated.Steps {
				fields := step.Config.Known().Fields
				madeUp = madeUp || fields["wait_for"].Kind != scenario.Null || fields["wait"].Kind != scenario.Null && !fields["wait"].Equal(given)
			}
		}
		if madeUp == realTarget {
			t.Errorf("real target: %t, made up a condition: %t", realTarget, madeUp)
		}
	}
}

func TestTheSameSeedGivesTheSameScenarios(t *testing.T) {
	same := func(a, b scenario.Scenario) bool {
		return slices.EqualFunc(a.Steps, b.Steps, func(a, b scenario.Step) bool { return a.Config.Equal(b.Config) })
	}
	first := accepted(Options{Seed: 1}, 200)
	if !slices.EqualFunc(first, accepted(Options{Seed: 1}, 200), same) || slices.EqualFunc(first, accepted(Options{Seed: 2}, 200), same) {
		t.Error("the scenarios should depend on the seed, and on nothing else")
	}
}

func TestShrinkingLeavesOnlyWhatTheFailureNeeds(t *testing.T) {
	fails := func(s scenario.Scenario) bool {
		last := s.Steps[len(s.Steps)-1].Config
		_, err := scenario.Decode(last, resource.Object)
		return err == nil && last.Fields["length"].Unknown && last.Fields["note"].Kind == scenario.String
	}
	all := accepted(Options{Seed: 1}, 1500)
	failing := slices.DeleteFunc(all, func(s scenario.Scenario) bool { return !fails(s) })
	largest := slices.MaxFunc(failing, func(a, b scenario.Scenario) int { return a.Size() - b.Size() })
	shrunk := Shrink(t.Context(), resource, nil, scenario.Value{}, largest, fails)
	config := shrunk.Steps[0].Config
	if len(shrunk.Steps) != 1 || !slices.Equal(config.Keys(), []string{"length", "note", "rule"}) ||
		len(config.Unknowns()) != 1 || len(config.Fields["note"].Text) > 1 {
		t.Errorf("shrunk to %d steps, from %s", len(shrunk.Steps), config)
	}
}

func TestValuesAreTakenFromDescriptionsAndErrors(t *testing.T) {
	for text, want := range map[string]string{
		`value must be one of: ["RSA" "ECDSA"], got: 5`:      "ECDSA",
		`expected x to be one of [gold tin], got a`:          "tin",
		"Valid values are small, medium or large.":           "large",
		"Either `ON` or `OFF`.":                              "OFF",
		"string length must be at least 5 characters, got 1": "aaaaa",
	} {
		if got := extractStrings(text); !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %q among them", text, got, want)
		}
	}
}

func TestAnExamplesPathsAreMovedIntoTheWorkingDirectory(t *testing.T) {
	for given, want := range map[string]string{"/etc/motd": "etc/motd", "../../a": "a", "./a": "./a", "~/a": "~/a"} {
		if got := Confine(scenario.Object(map[string]scenario.Value{"filename": scenario.Text(given)})).Fields["filename"].Text; got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}

func TestFixedArgumentsNeverChangeAndAreNeverShrunk(t *testing.T) {
	fixed := Fixed{"names": scenario.List(scenario.Text("x"), scenario.Text("y")), "length": scenario.Num("77"), "note": {}}
	example := scenario.Object(map[string]scenario.Value{
		"note": scenario.Text("n"), "rule": scenario.List(scenario.Object(map[string]scenario.Value{"days": scenario.Num("1")})),
	})
	for _, examples := range [][]scenario.Value{nil, {example}} {
		all := accepted(Options{Seed: 1, Fixed: fixed, Examples: examples}, 300)
		all = append(all, Shrink(t.Context(), resource, fixed, scenario.Value{}, all[299], func(scenario.Scenario) bool { return true }))
		for _, s := range all {
			for _, step := range s.Steps {
				for name, want := range fixed {
					if !step.Config.Fields[name].Equal(want) {
						t.Fatalf("%s is not fixed in %s", name, step.Config)
					}
				}
			}
		}
	}
}

func TestHintsAreTriedFirst(t *testing.T) {
	all := accepted(Options{Seed: 1, Hints: map[string][]scenario.Value{
		"rule.days": {scenario.Text("41"), scenario.Num("42")},
		"note":      {scenario.Num("43")},
		"names":     {scenario.List(scenario.Text("whole")), scenario.Text("element")},
	}}, 20)
	var seen strings.Builder
	for _, s := range all {
		for _, step := range s.Steps {
			seen.WriteString(step.Config.String())
		}
	}
	if first := all[0].Steps[0].Config.String(); !strings.Contains(first, "days = 41") {
		t.Errorf("it starts with %s", first)
	}
	for _, want := range []string{"days = 42", `note = "43"`, `names = ["whole"]`, `"element"`} {
		if !strings.Contains(seen.String(), want) {
			t.Errorf("it never tried %s", want)
		}
	}
}
