package layer_test

import (
	"slices"
	"testing"

	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/search"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/testbed/runtest"
)

func TestPastingSuggestionsCuresGeneratedLifecycles(t *testing.T) { cureLifecycles(t, 30) }

// cureLifecycles goes on where a faulty type's lifecycle fails, with the mends that are
// suggested on the way, as a user would paste them.
func cureLifecycles(t *testing.T, perType int) {
	p := newPlayer(t)
	for _, name := range []string{
		"mock_null_zero", "mock_reordered", "mock_respelt", "mock_legacy_respelt", "mock_respelt_plan", "mock_flipping_default", "mock_computed_changed",
		"mock_legacy_changed", "mock_unknown_misread", "mock_unknown_defaulted", "mock_left_unknown", "mock_unknown_every_plan", "mock_left_unknown_every_plan",
	} {
		resource := runtest.Must(p.catalog.Resource(name))
		options := generate.Options{Seed: 2, Hints: spellingHints(resource.Object)}
		if name == "mock_respelt" {
			// Two hosts that differ only in case would become one, which no mend may hide.
			options.Fixed = generate.Fixed{"hosts": scenario.List(scenario.Text("A"), scenario.Text("b"))}
		}
		generator := generate.New(resource, options)
		var mends []mend.Mend
		for range perType {
			generated := generator.Next()
			generated.RestartEachPhase = false
			played := p.play(resource, generated.Scenario, mends)
			for len(played.Violations) > 0 {
				before := len(mends)
				for _, violation := range played.Violations {
					for _, m := range mend.Suggest(&violation.Object, violation.Rule) {
						if !slices.ContainsFunc(mends, m.Equal) {
							mends = append(mends, m)
						}
					}
				}
				if len(mends) == before {
					break
				}
				played = p.play(resource, generated.Scenario, mends)
			}
			if played.HasError() || played.foreignPlan {
				t.Errorf("%s: %v\n%v\n%s", name, generated.Steps, summaries(played.Violations), mend.Format(mends))
				break
			}
			generator.Learn(generated, search.Feedback(played.Outcome))
		}
		if len(mends) == 0 {
			t.Errorf("%s never needed a mend", name)
		}
	}
}

// The first plan fixes the new order, so the final plan may not go back to the old one.
func TestAReorderedListMayBePartlyUnknown(t *testing.T) {
	p := newPlayer(t)
	late := scenario.Text("a")
	late.Unknown = true
	groups := func(items ...scenario.Value) scenario.Value {
		return scenario.Object(map[string]scenario.Value{"groups": scenario.List(items...)})
	}
	s := scenario.Applying("mock_reordered", groups(scenario.Text("a"), scenario.Text("b")), groups(scenario.Text("b"), late))
	played := p.play(runtest.Must(p.catalog.Resource(s.Resource)), s, []mend.Mend{{Type: s.Resource, Path: "groups", Kind: mend.Order}})
	if played.Accepted != 2 || played.HasError() {
		t.Error(summaries(played.Violations))
	}
}
