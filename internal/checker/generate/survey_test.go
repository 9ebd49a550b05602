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

var role = &schema.Resource{Name: "a_role", Object: schema.NewObject(
	&schema.Field{Name: "name", Type: cty.String, Required: true},
	argument("max_ttl", cty.String, ""), argument("memory", cty.String, ""), argument("tier", cty.String, ""),
	argument("node_port", cty.Number, ""), argument("open_to_nodes", cty.Bool, ""), argument("wait_for_rollout", cty.Bool, ""),
	&schema.Field{Name: "timeouts", Block: true, Nesting: schema.Single, Nested: schema.NewObject(argument("create", cty.String, ""))},
	&schema.Field{Name: "limit", Block: true, Nesting: schema.List, Nested: schema.NewObject(
		argument("kind", cty.String, "Valid values are pod, claim or node."), argument("count", cty.Number, ""))})}

// search plays scenarios on a real target whose answer to a configuration is nothing, "panic" or an error.
func search(seed uint64, count int, answer func(config scenario.Value) string) (g *Generator, played []scenario.Scenario) {
	example := scenario.Object(map[string]scenario.Value{"name": scenario.Text("web")})
	g = New(role, Options{Seed: seed, Examples: []scenario.Value{example}, RealTarget: true})
	for range count {
		generated := g.Next()
		feedback := Feedback{Names: []scenario.Path{scenario.Path{}.Key("name")}}
		for i, step := range generated.Steps {
			if text := answer(step.Config); text == "panic" {
				feedback.BrokeRule, feedback.EndedProcess = true, true
				break
			} else if text != "" {
				feedback.Diagnostics = []Diagnostic{{Text: text}}
				break
			}
			feedback.Accepted++
			feedback.Replaced = feedback.Replaced || i > 0 && !step.Config.Fields["memory"].Equal(generated.Steps[0].Config.Fields["memory"])
		}
		g.Learn(generated, feedback)
		played = append(played, generated.Scenario)
	}
	return g, played
}

func acceptAll(scenario.Value) string { return "" }

func spelt(played []scenario.Scenario) string {
	var text strings.Builder
	for _, s := range played {
		for _, step := range s.Steps {
			text.WriteString(step.Config.String())
		}
	}
	return text.String()
}

func TestTheSurveySetsEveryArgumentValueAndSpellingOnAnySeed(t *testing.T) {
	for seed := range uint64(5) {
		_, played := search(seed, 70, acceptAll)
		// Which duration is respelt depends on which was accepted first. No sample is in milliseconds.
		for _, want := range []string{
			`max_ttl = "24h"`, `000ms"`, `memory = "1024Mi"`, `memory = "0.5"`, `kind = "pod"`, `kind = "claim"`, `kind = "node"`,
			"count = 1", "limit = [{}]", "open_to_nodes = false",
		} {
			if !strings.Contains(spelt(played), want) {
				t.Errorf("seed %d never tried %s", seed, want)
			}
		}
		if !slices.ContainsFunc(played, func(s scenario.Scenario) bool { return s.CreateBeforeDestroy }) ||
			!slices.ContainsFunc(played, func(s scenario.Scenario) bool { return len(s.IgnoreChanges) > 0 }) {
			t.Errorf("seed %d did not try both lifecycle arguments", seed)
		}
	}
}

func TestARejectedValueIsRepairedByTheArgumentThatTheErrorNames(t *testing.T) {
	g, _ := search(1, 16, func(config scenario.Value) string {
		switch tier := config.Fields["tier"]; {
		case tier.Kind != scenario.Null && tier.Text != "Gold":
			return `Role "web" is invalid: spec.tier: Unsupported value: supported values: "Gold"`
		case config.Fields["node_port"].Kind != scenario.Null && config.Fields["open_to_nodes"].Text != "true":
			return "spec.nodePort may be set only with spec.openToNodes"
		}
		return ""
	})
	if exercised := g.Exercised(); !slices.Contains(exercised, "tier") || !slices.Contains(exercised, "node_port") {
		t.Errorf("it set only %v", exercised)
	}
}

func TestAValueThatAnErrorSpellsOutForAnotherArgumentIsSet(t *testing.T) {
	g, _ := search(1, 16, func(config scenario.Value) string {
		if config.Fields["node_port"].Kind != scenario.Null && config.Fields["tier"].Text != "Public" {
			return "spec.nodePort: Forbidden: may only be used when `tier` is 'Public'"
		}
		return ""
	})
	if !slices.Contains(g.Exercised(), "node_port") {
		t.Errorf("it set only %v", g.Exercised())
	}
}

func TestValuesOutsideAnErrorsListOfAllowedOnesAreSeldomSent(t *testing.T) {
	rejected := 0
	search(1, 300, func(config scenario.Value) string {
		if tier := config.Fields["tier"]; tier.Kind != scenario.Null && !strings.EqualFold(strings.TrimSpace(tier.Text), "Gold") && tier.Text != "Tin" {
			rejected++
			return fmt.Sprintf(`spec.tier: Unsupported value: %q: supported values: "Gold", "Tin"`, tier.Text)
		}
		return ""
	})
	if rejected > 4 {
		t.Errorf("%d were rejected", rejected)
	}
}

func TestAKnownCrashIsNotProvokedAgain(t *testing.T) {
	crashes := 0
	search(1, 400, func(config scenario.Value) string {
		if slices.ContainsFunc(config.Fields["limit"].Items, func(block scenario.Value) bool { return len(block.Fields) == 0 }) {
			crashes++
			return "panic"
		}
		return ""
	})
	// The first crash may leave several suspects, and the second tells them apart.
	if crashes == 0 || crashes > 2 {
		t.Errorf("it crashed %d times", crashes)
	}
}

func TestOnARealTargetAWaitIsSwitchedOnOnlyWithAShortTimeout(t *testing.T) {
	_, played := search(1, 300, acceptAll)
	played = append(played, Shrink(t.Context(), role, nil, scenario.Value{}, played[len(played)-1], func(scenario.Scenario) bool { return true }))
	waits := 0
	for _, s := range played {
		for _, step := range s.Steps {
			if step.Config.Fields["wait_for_rollout"].Text == "false" {
				continue
			}
			waits++
			if step.Config.Fields["timeouts"].Fields["create"].Text != "5s" {
				t.Fatalf("it may wait for long on %s", step.Config)
			}
		}
	}
	if waits != 1 {
		t.Errorf("it waited %d times", waits)
	}
}

func TestAValueThatKeepsAnObjectFromBeingDeletedIsAvoided(t *testing.T) {
	g := New(role, Options{Seed: 1, Examples: []scenario.Value{scenario.Object(map[string]scenario.Value{"name": scenario.Text("web")})}, RealTarget: true})
	leftovers := 0
	for range 300 {
		generated := g.Next()
		protected := generated.Steps[len(generated.Steps)-1].Config.Fields["open_to_nodes"].Text == "true"
		if protected {
			leftovers++
		}
		g.Learn(generated, Feedback{Accepted: len(generated.Steps), LeftBehind: protected})
	}
	// The first may leave several suspects, and the second tells them apart.
	if leftovers == 0 || leftovers > 2 {
		t.Errorf("%d objects were left behind", leftovers)
	}
}
