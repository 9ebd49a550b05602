package generate

import (
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// unusualValues lists the places, in any step, with a value that few users would write.
func unusualValues(s scenario.Scenario) (places []scenario.Path) {
	for _, step := range s.Steps {
		places = append(places, step.Config.Where(IsUnusual)...)
	}
	return places
}

// IsBlankOrPadded reports whether a value is an empty string, or one with a space at either end.
func IsBlankOrPadded(v scenario.Value) bool {
	return v.Kind == scenario.String && (v.Text == "" || strings.Trim(v.Text, " ") != v.Text)
}

// oddText matches a character outside ASCII, a text that is one overlong word, or a host's name in capitals.
var oddText = regexp.MustCompile(`[^[:ascii:]]|^[a-z]{40,}$|^([A-Z\d-]+\.)+[A-Z]{2,}\.?$`)

// IsUnusual reports whether few users would write a value.
func IsUnusual(v scenario.Value) bool {
	isNull := func(item scenario.Value) bool { return item.Kind == scenario.Null }
	switch v.Kind {
	case scenario.String:
		return IsBlankOrPadded(v) || oddText.MatchString(v.Text) || slices.ContainsFunc(awkwardStrings, v.Known().Equal)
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
