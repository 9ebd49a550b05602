package generate

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestALargeExampleIsShrunkInFewPlaysAndToAPlausibleValue(t *testing.T) {
	fields, values := []*schema.Field{}, map[string]scenario.Value{}
	for i := range 64 {
		name := fmt.Sprintf("other_%02d", i)
		fields, values[name] = append(fields, &schema.Field{Name: name, Type: cty.String, Optional: true}), scenario.Text("a")
	}
	fields, values["max_ttl"] = append(fields, &schema.Field{Name: "max_ttl", Type: cty.String, Optional: true}), scenario.Text("")
	large, plays := &schema.Resource{Name: "role", Object: schema.NewObject(fields...)}, 0
	fails := func(s scenario.Scenario) bool {
		plays++
		return s.Steps[0].Config.Fields["max_ttl"].Kind == scenario.String && s.Steps[0].Config.Fields["other_40"].Kind == scenario.String
	}
	s := Isolate(large, nil, scenario.Applying("role", scenario.Object(values)), []string{"max_ttl"}, fails)
	if got := s.Steps[0].Config.String(); got != `{ max_ttl = "", other_40 = "a" }` || plays > 13 {
		t.Errorf("got %s in %d plays", got, plays)
	}
	if got := Shrink(t.Context(), large, nil, scenario.Value{}, s, fails).Steps[0].Config.String(); got != `{ max_ttl = "1h", other_40 = "a" }` {
		t.Errorf("got %s", got)
	}
	example := scenario.Object(map[string]scenario.Value{"max_ttl": scenario.Text("36h"), "other_40": scenario.Text("web")})
	s = scenario.Applying("role", example.With(scenario.Path{}.Key("max_ttl"), scenario.Text("")))
	if got := Shrink(t.Context(), large, nil, example, s, fails).Steps[0].Config; !got.Equal(example) {
		t.Errorf("the example's values should stay or come back, but got %s", got)
	}
}
