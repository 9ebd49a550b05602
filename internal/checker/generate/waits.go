package generate

import (
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
)

// On a real target, one call that waits for something which never happens would use up
// the budget. So whatever starts or limits a wait is not edited at random.

var waitName = regexp.MustCompile(`(^|_)(wait|await|until)(_|$)`)

// longTimeouts are the only ones that are made up at random. A short one would abandon real work half done.
var longTimeouts = texts("20m", "1h")

// isWaitCondition reports whether a place is a switch, or is in a block or a collection,
// that tells the provider what to wait for. Only a hint or fixed timeouts allow edits to it.
func (g *Generator) isWaitCondition(path scenario.Path) bool {
	for i := 0; g.options.RealTarget && i < len(path); i++ {
		at := path[:i+1]
		if !waitName.MatchString(path[i].Key) {
			continue
		}
		if shape := at.Shape(g.resource.Object); shape.IsField() && (kindOf(shape.Type) == scenario.Null || shape.Type == cty.Bool) {
			return g.options.Fixed["timeouts"].Kind == scenario.Null && !g.hasHint(at.SchemaPath(g.resource.Object), func(*hint) bool { return true })
		}
	}
	return false
}

func (g *Generator) isGivenTimeout(config scenario.Value, path scenario.Path) bool {
	return g.options.RealTarget && len(path) > 0 && path[0].Key == "timeouts" && limitsAWait(config, path)
}

// limitsAWait reports whether a place is in a top-level argument without which a call may
// take far longer: a wait that is switched off, or timeouts that were not made up.
func limitsAWait(config scenario.Value, path scenario.Path) bool {
	name := path[0].Key
	v := config.Fields[name]
	if name == "timeouts" {
		return len(v.Where(func(part scenario.Value) bool {
			return part.IsPrimitive() && !slices.ContainsFunc(longTimeouts, part.Known().Equal)
		})) > 0
	}
	return v.Kind == scenario.Bool && v.Text == "false" && waitName.MatchString(name)
}

// withWaitsOff turns off each switch for a wait that an example without timeouts leaves unset. Its
// default may be to wait, if only for another value of some argument, such as a load balancer's type.
func (g *Generator) withWaitsOff(example scenario.Value) scenario.Value {
	for _, field := range g.resource.Fields {
		path := scenario.Path{}.Key(field.Name)
		isUnset := example.Fields[field.Name].Kind == scenario.Null && example.Fields["timeouts"].Kind == scenario.Null
		if field.Type == cty.Bool && field.Optional && isUnset && g.isWaitCondition(path) && !g.options.Fixed.covers(path) {
			example = example.With(path, scenario.Boolean(false))
		}
	}
	return example
}

// withExamplesLimits gives a configuration that was built from the schema the first example's limits on waits.
func (g *Generator) withExamplesLimits(config scenario.Value) scenario.Value {
	if !g.options.RealTarget || len(g.options.Examples) == 0 {
		return config
	}
	example := g.options.Examples[0]
	for name, v := range example.Fields {
		if path := (scenario.Path{}).Key(name); limitsAWait(example, path) {
			config = config.With(path, v)
		}
	}
	return config
}

// shortWaits switches each wait on for one create with a short timeout. If that ends the
// wait, the create fails after its object exists, which is what the recovery rule needs.
func (g *Generator) shortWaits(base scenario.Value) (cases []surveyCase) {
	timeouts := g.resource.Field("timeouts")
	if timeouts == nil || !timeouts.HoldsOne() || timeouts.Nested.Field("create") == nil || g.options.CreateOnly {
		return nil
	}
	for _, field := range g.resource.Fields {
		path, limit := scenario.Path{}.Key(field.Name), scenario.Path{}.Key(timeouts.Name)
		if field.Type != cty.Bool || !field.Configurable() || !g.isWaitCondition(path) || g.options.Fixed.covers(path) || g.options.Fixed.covers(limit) {
			continue
		}
		short := scenario.Object(base.Fields[timeouts.Name].Fields).With(scenario.Path{}.Key("create"), scenario.Text("5s"))
		config := base.With(path, scenario.Boolean(true)).With(limit, short)
		cases = append(cases, func() (Generated, bool) {
			return Generated{Scenario: scenario.Applying(g.resource.Name, config), changes: make([][]change, 1), teachesNothing: true}, true
		})
	}
	return cases
}
