package generate

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

func block(name string, fields ...*schema.Field) *schema.Field {
	return &schema.Field{Name: name, Block: true, Nesting: schema.List, Nested: schema.NewObject(fields...)}
}

// surveyAlone plays only the example and the survey, so that no random edit can help.
func surveyAlone(example map[string]scenario.Value, answer func(scenario.Value) string, fields ...*schema.Field) (exercised []string, rejected int) {
	resource := &schema.Resource{Name: "a_thing", Object: schema.NewObject(fields...)}
	g := New(resource, Options{Seed: 1, Examples: []scenario.Value{scenario.Object(example)}, RealTarget: true})
	for generated, ok := g.Next(), true; ok && len(g.Unexercised()) > 0; generated, ok = g.nextSurveyCase() {
		var feedback Feedback
		for _, step := range generated.Steps {
			if text := answer(step.Config); text != "" {
				feedback.Diagnostics = []Diagnostic{{Text: text}}
				rejected++
				break
			}
			feedback.Accepted++
		}
		g.Learn(generated, feedback)
	}
	return g.Exercised(), rejected
}

func TestAFormatThatAnErrorAsksForIsTriedAndItsPatternIsNot(t *testing.T) {
	exercised, rejected := surveyAlone(nil, func(config scenario.Value) string {
		if size := config.Fields["size"]; size.Kind != scenario.Null && size.Text != "1Gi" {
			return `size of "0a1b2c3d-1111-4000-8000-00000000000a": quantities must match the regular expression '^([+-]?[0-9.]+)([kMG]i?)$'`
		}
		return ""
	}, argument("size", cty.String, ""))
	if len(exercised) != 1 || rejected != 1 {
		t.Errorf("it set %v after %d rejections", exercised, rejected)
	}
}

func TestANewMapIsLikeTheExamplesMapBesideIt(t *testing.T) {
	limits := scenario.Object(map[string]scenario.Value{"cores": scenario.Text("1")})
	exercised, _ := surveyAlone(map[string]scenario.Value{"upper": limits}, func(config scenario.Value) string {
		if lower := config.Fields["lower"]; lower.Kind != scenario.Null && !lower.Equal(limits) {
			return "no"
		}
		return ""
	}, argument("lower", cty.Map(cty.String), ""), argument("upper", cty.Map(cty.String), ""))
	if !slices.Contains(exercised, "lower") {
		t.Errorf("it set only %v", exercised)
	}
}

func TestANewBlockGetsTheArgumentThatAnErrorNamesInIt(t *testing.T) {
	_, rejected := surveyAlone(nil, func(config scenario.Value) string {
		for _, match := range config.Fields["match"].Items {
			if match.Fields["operator"].Text != "In" {
				return `match[0].operator: Invalid value: "": not a valid operator`
			}
		}
		return ""
	}, block("match", argument("end_key", cty.String, ""), argument("key", cty.String, "See `operator`."),
		argument("operator", cty.String, "Applies to `key`. Valid values are In or NotIn.")))
	if rejected != 1 {
		t.Errorf("%d were rejected", rejected)
	}
}
