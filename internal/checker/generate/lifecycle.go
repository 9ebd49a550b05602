package generate

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// followUpWithLifecycle plays a scenario that went well once more with a lifecycle block:
// each kind of replacement with create_before_destroy, and a few updates with ignore_changes.
func (g *Generator) followUpWithLifecycle(generated Generated, feedback Feedback) {
	// Where two objects cannot have one name, every such replacement is rejected.
	const mostRejections, mostFollowUps = 2, 24
	if generated.CreateBeforeDestroy && len(feedback.Diagnostics) > 0 {
		g.rejectedReplacements++
	}
	if len(generated.Steps) != 2 || feedback.Accepted < 2 || feedback.BrokeRule || feedback.LeftBehind || len(g.followedUp) >= mostFollowUps ||
		generated.HasLifecycle() || generated.Upgrade || generated.HasJumps() || generated.HasUnknowns() {
		return
	}
	changed := g.changedArguments(generated.Steps[0].Config, generated.Steps[1].Config)
	followUp := func(key string, lifecycle scenario.Lifecycle) {
		if g.followedUp[key] {
			return
		}
		g.followedUp[key] = true
		again := Generated{Scenario: scenario.Scenario{Resource: generated.Resource, Steps: generated.Steps, Lifecycle: lifecycle}, teachesNothing: true}
		g.survey.values = append(g.survey.values, func() (Generated, bool) {
			return again, !lifecycle.CreateBeforeDestroy || g.rejectedReplacements < mostRejections
		})
	}
	switch {
	case len(changed) == 0:
	case feedback.Replaced:
		followUp("replace "+changed[0], scenario.Lifecycle{CreateBeforeDestroy: true})
	case len(changed) > 1 || len(g.followedUp) < 2:
		// With a second change, the ignored argument's prior value goes through an update.
		followUp("ignore "+changed[0], scenario.Lifecycle{IgnoreChanges: changed[:1]})
	}
}

// followUpWithSwitches plays the first update that left a value stale once more under each switch of the type. A plan
// that overlooks such a change for one computed value tends to overlook it for those that only a switch brings in.
func (g *Generator) followUpWithSwitches(generated Generated, feedback Feedback) {
	if !feedback.Stale || g.followedUp["switches"] {
		return
	}
	g.followedUp["switches"] = true
	for _, name := range g.settable(nil) {
		path := scenario.Path{}.Key(name)
		if g.resource.Field(name).Type != cty.Bool || g.options.Fixed.covers(path) {
			continue
		}
		again := Generated{teachesNothing: true, Scenario: generated.MapConfigs(func(_ int, config scenario.Value) scenario.Value {
			return config.With(path, scenario.Boolean(true))
		})}
		g.survey.next = append(g.survey.next, func() (Generated, bool) { return again, true })
	}
}

// changedArguments leaves out those that have no prior value to keep.
func (g *Generator) changedArguments(before, after scenario.Value) []string {
	return slices.DeleteFunc(g.settable(nil), func(name string) bool {
		writeOnly := g.resource.Field(name).Contains(func(f *schema.Field) bool { return f.WriteOnly })
		return before.Fields[name].Equal(after.Fields[name]) || writeOnly || name == "timeouts"
	})
}
