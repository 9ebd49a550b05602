package generate

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// Shrink returns the smallest scenario that it reaches from s by steps that all
// still fail, before ctx ends. It leaves alone the fixed arguments, those that limit a wait, and the example's values.
func Shrink(
	ctx context.Context, resource *schema.Resource, fixed Fixed, example scenario.Value, s scenario.Scenario,
	stillFails func(scenario.Scenario) bool,
) scenario.Scenario {
	return minimize(ctx, s, stillFails, func(s scenario.Scenario) []scenario.Scenario {
		return slices.Concat(withLess(fixed, s), withShorterJumps(s), withSimplerValues(resource, fixed, example, s))
	})
}

// Strip is the short first part of Shrink: it drops only whole steps, and the
// unusual conditions that a failure does not need.
func Strip(ctx context.Context, fixed Fixed, s scenario.Scenario, stillFails func(scenario.Scenario) bool) scenario.Scenario {
	return minimize(ctx, s, stillFails, func(s scenario.Scenario) []scenario.Scenario { return withLess(fixed, s) })
}

// minimize moves to a smaller variant for as long as one still fails.
func minimize(
	ctx context.Context, s scenario.Scenario, stillFails func(scenario.Scenario) bool, variants func(scenario.Scenario) []scenario.Scenario,
) scenario.Scenario {
	smaller := func() []scenario.Scenario {
		current := cost(s)
		return slices.DeleteFunc(variants(s), func(candidate scenario.Scenario) bool { return slices.Compare(cost(candidate), current) >= 0 })
	}
	// After a success the scan goes on from the same position, so that what has
	// just passed is not tried again until the next round.
	candidates := smaller()
	for position, improved := 0, false; ctx.Err() == nil; position++ {
		if position >= len(candidates) {
			if !improved || len(candidates) == 0 {
				break
			}
			position, improved = 0, false
		}
		if stillFails(candidates[position]) {
			s, improved = candidates[position], true
			candidates = smaller()
			position--
		}
	}
	return s
}

// cost puts what a user would write before what is merely short. A secret is worse than
// either, since a reproduction that needs one does not run as it stands.
func cost(s scenario.Scenario) []int {
	unusual := 0
	for _, step := range s.Steps {
		unusual += len(step.Config.Where(IsUnusual))
	}
	return []int{len(s.Secrets()), unusual, s.Size()}
}

// IsHuge reports whether a value is a number that may overflow something.
func IsHuge(v scenario.Value) bool {
	const digits = 7
	whole, _, _ := strings.Cut(v.Text, ".")
	return v.Kind == scenario.Number && len(whole) >= digits
}

// withLess lists s without each step and each unusual condition, the largest reduction first.
func withLess(fixed Fixed, s scenario.Scenario) []scenario.Scenario {
	all := withFewerExtras(s)
	for i := len(s.Steps) - 1; i >= 0 && len(s.Steps) > 1; i-- {
		shorter := s
		shorter.Steps = slices.Delete(slices.Clone(s.Steps), i, i+1)
		all = append(all, shorter)
	}
	return append(all,
		s.MapConfigs(func(_ int, config scenario.Value) scenario.Value { return config.Known() }),
		s.MapConfigs(func(_ int, config scenario.Value) scenario.Value {
			return config.Transform(func(path scenario.Path, v scenario.Value) scenario.Value {
				if IsHuge(v) && !fixed.covers(path) {
					v.Text = "1"
				}
				return v
			})
		}))
}

// withSimplerValues lists s with one place left out, known or given a simpler value.
func withSimplerValues(resource *schema.Resource, fixed Fixed, example scenario.Value, s scenario.Scenario) []scenario.Scenario {
	var all []scenario.Scenario
	everywhere := func(change func(scenario.Value) scenario.Value) {
		all = append(all, s.MapConfigs(func(_ int, config scenario.Value) scenario.Value { return change(config) }))
	}
	inStep := func(step int, config scenario.Value) {
		one := s
		one.Steps = slices.Clone(s.Steps)
		one.Steps[step].Config = config
		all = append(all, one)
	}
	var seen []scenario.Path
	eachPlace(s, fixed, func(_ int, path scenario.Path, _ scenario.Value) {
		if !slices.ContainsFunc(seen, func(other scenario.Path) bool { return slices.Equal(path, other) }) {
			seen = append(seen, path)
			everywhere(func(config scenario.Value) scenario.Value { return config.Without(path) })
		}
	})
	eachPlace(s, fixed, func(step int, path scenario.Path, v scenario.Value) {
		config := s.Steps[step].Config
		if len(s.Steps) > 1 {
			inStep(step, config.Without(path))
		}
		if v.Unknown {
			inStep(step, config.With(path, v.Known()))
		}
		if !v.IsPrimitive() {
			return
		}
		for _, simpler := range simplestValues(resource, example, path, v) {
			// Values that were equal stay equal, or a new change would creep in.
			everywhere(func(config scenario.Value) scenario.Value {
				old, _ := config.At(path)
				if old.Kind != v.Kind || old.Text != v.Text {
					return config
				}
				simpler.Unknown = old.Unknown
				return config.With(path, simpler)
			})
		}
	})
	return all
}

func eachPlace(s scenario.Scenario, fixed Fixed, visit func(step int, path scenario.Path, v scenario.Value)) {
	for i, step := range s.Steps {
		step.Config.Walk(func(path scenario.Path, v scenario.Value) {
			if len(path) > 0 && !fixed.covers(path) && !limitsAWait(step.Config, path) {
				visit(i, path, v)
			}
		})
	}
}

// simplestValues returns values to try in place of v. They come from the example and from the pool of its schema
// path, so they are as safe as generated ones. A secret is worth more attempts.
func simplestValues(resource *schema.Resource, example scenario.Value, path scenario.Path, v scenario.Value) []scenario.Value {
	values := each(newPool(resource, path, v.Kind).candidates, func(c *candidate) scenario.Value { return c.value })
	switch given, _ := example.At(path); {
	case v.Secret:
		return values
	case given.Equal(v.Known()):
		return nil
	case given.Kind == v.Kind:
		values = slices.Insert(values, 0, given)
	}
	return values[:min(3, len(values))]
}

// WithOtherValues returns a few copies of a scenario, each with one other plausible value at or below some schema
// paths of its last step.
func WithOtherValues(r *schema.Resource, fixed Fixed, s scenario.Scenario, at []string) (all []scenario.Scenario) {
	const most = 4
	g, last, config := New(r, Options{}), len(s.Steps)-1, s.Steps[len(s.Steps)-1].Config
	for _, e := range g.possibleEdits(config) {
		place, kind := e.path.SchemaPath(r.Object)+".", kindOf(e.path.Shape(r.Object).Type)
		isBelow := slices.ContainsFunc(at, func(outer string) bool { return strings.HasPrefix(place, outer+".") })
		if e.operation != set && e.operation != alter || kind == scenario.Null || fixed.covers(e.path) || !isBelow {
			continue
		}
		v, _ := config.At(e.path)
		others := slices.DeleteFunc(g.pool(e.path, kind).byLikelihood(), func(c *candidate) bool {
			return c.value.Text == v.Text || IsUnusual(c.value)
		})
		if len(others) > 0 && len(all) < most {
			v.Kind, v.Text = kind, others[0].value.Text
			all = append(all, vary(s, func(s *scenario.Scenario) { s.Steps[last].Config = config.With(e.path, v) }))
		}
	}
	return all
}

// IsBlankOrPadded reports whether a value is an empty string, or one with white space at either end.
func IsBlankOrPadded(v scenario.Value) bool {
	return v.Kind == scenario.String && (v.Text == "" || strings.TrimSpace(v.Text) != v.Text)
}

// oddText matches a character outside ASCII, a text that is one overlong word, a host's name in capitals, a time
// with a fraction of a second, and a path that starts with ./.
var oddText = regexp.MustCompile(`[^[:ascii:]]|^[a-z]{40,}$|^([A-Z\d-]+\.)+[A-Z]{2,}\.?$|T\d\d:\d\d:\d\d\.\d|^\./`)

// IsUnusual reports whether few users would write a value.
func IsUnusual(v scenario.Value) bool {
	isNull := func(item scenario.Value) bool { return item.Kind == scenario.Null }
	switch v.Kind {
	case scenario.String:
		// A text of several lines ends in a line break, as a file or a heredoc does.
		return IsBlankOrPadded(scenario.Text(strings.TrimSuffix(v.Text, "\n"))) || oddText.MatchString(v.Text) || slices.ContainsFunc(awkwardStrings, v.Known().Equal)
	case scenario.Number:
		return IsHuge(v) || v.Text == "0" || strings.ContainsAny(v.Text, "-.")
	case scenario.Sequence:
		return len(v.Items) == 0 || slices.ContainsFunc(v.Items, isNull)
	default:
		return false
	}
}

// Isolate drops the optional arguments that seem to have no part in a failure at the given
// schema paths: all at once, and by halves where that does not still fail. So a large
// example takes a few plays, and not one for each argument.
func Isolate(resource *schema.Resource, fixed Fixed, s scenario.Scenario, at []string, stillFails func(scenario.Scenario) bool) scenario.Scenario {
	var bystanders []scenario.Path
	eachPlace(s, fixed, func(_ int, path scenario.Path, v scenario.Value) {
		shape, name := path.Shape(resource.Object), path.SchemaPath(resource.Object)+"."
		if !shape.IsField() || shape.Field.Needed() || len(v.Unknowns()) > 0 || slices.ContainsFunc(bystanders, path.Within) {
			return
		}
		if !slices.ContainsFunc(at, func(failing string) bool { return strings.HasPrefix(failing+".", name) }) {
			bystanders = append(bystanders, path)
		}
	})
	var drop func(paths []scenario.Path)
	drop = func(paths []scenario.Path) {
		smaller := s.MapConfigs(func(_ int, config scenario.Value) scenario.Value {
			for _, path := range paths {
				config = config.Without(path)
			}
			return config
		})
		if stillFails(smaller) {
			s = smaller
		} else if len(paths) > 1 {
			drop(paths[:len(paths)/2])
			drop(paths[len(paths)/2:])
		}
	}
	if len(bystanders) > 0 {
		drop(bystanders)
	}
	return s
}
