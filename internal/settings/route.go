package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/text/suggest"
)

// A Route is a `route` block of the settings.
type Route struct {
	// Pattern is a resource type, or a pattern for path.Match.
	Pattern string
	// Options holds the block's arguments, each as plain JSON.
	Options map[string]json.RawMessage
	// Origin is the block's file and line, as in asplanned.hcl:3.
	Origin string
}

// Matches reports whether the block names a type, which must be one of ours.
func (b Route) Matches(resourceType string) bool {
	matched, _ := path.Match(b.Pattern, resourceType) // the decoder refuses a malformed pattern
	return matched && family.Of(resourceType) != ""
}

// Types lists those of our types that the block names.
func (b Route) Types() []string {
	return slices.DeleteFunc(family.Types(), func(name string) bool { return !b.Matches(name) })
}

// Errorf returns an error that starts with the place and the header of the block.
func (b Route) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: route %q: %s", b.Origin, b.Pattern, fmt.Sprintf(format, args...))
}

func (d *decoder) decodeRoute(block *hcl.Block) hcl.Diagnostics {
	route := Route{Pattern: block.Labels[0], Options: map[string]json.RawMessage{}, Origin: originOf(block.TypeRange)}
	if diags := route.checkPattern(block.LabelRanges[0]); diags.HasErrors() {
		return diags
	}
	attributes, diags := block.Body.JustAttributes()
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		diags = append(diags, route.decodeOption(attributes[name], d.file.Routes)...)
	}
	earlier := slices.IndexFunc(d.file.Routes, func(other Route) bool { return other.Pattern == route.Pattern })
	switch {
	case diags.HasErrors():
	case earlier >= 0 && !maps.EqualFunc(d.file.Routes[earlier].Options, route.Options, slices.Equal):
		return errorAt(block.DefRange, "Contradictory routes",
			"This route has other arguments at %s. Merge the two blocks.",
			d.file.Routes[earlier].Origin)
	case earlier < 0 && len(d.file.Routes) == mostRoutes:
		return errorAt(block.DefRange, "Too many routes", "The limit is %d. Use a pattern such as \"time_*\".",
			mostRoutes)
	case earlier < 0:
		d.file.Routes = append(d.file.Routes, route)
	}
	return diags
}

// mostRoutes is far above the number of our types. Each route is compared with all others.
const mostRoutes = 100

func (b Route) checkPattern(at hcl.Range) hcl.Diagnostics {
	if _, err := path.Match(b.Pattern, ""); err != nil {
		return errorAt(at, "Invalid route",
			`%q is not a valid pattern. Write a resource type, or a pattern such as "time_*".`, b.Pattern)
	}
	if len(b.Types()) > 0 {
		return nil
	}
	names := append(family.Types(), "time_*", "kubernetes_*", "aws_*")
	return errorAt(at, "Invalid route",
		"asplanned has no such resource type as %q.%s It has %s. For any other type, use a mend block.",
		b.Pattern, suggest.DidYouMean(b.Pattern, names), strings.Join(family.Types(), ", "))
}
