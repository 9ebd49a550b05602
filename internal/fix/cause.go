package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/lastapply"
	"terraform.local/asplanned/internal/text/printable"
)

// A cause is what a user is asked about: one diagnosis, for objects that can all be cured in the same ways.
type cause struct {
	root *root
	// addresses are those of the objects. The resource type stands in if they are not known.
	addresses []string
	// title is a heading, seen says what was seen, and remedy what to do without a cure.
	title, seen, remedy string
	// paths names the attributes, without any key of a map.
	paths []string
	// mayBeEdit is set if nothing but a person's word can tell it from a pending edit.
	mayBeEdit bool
	// replaces is set if a plan without the cure replaces something, or makes it anew.
	replaces bool
	// fault is nil for a cause that the plan's own changes show.
	fault *lastapply.Fault
	// cures has the best first. Each is tried only if those before it were not kept.
	cures []*cure
}

// A cure is edits of the user's code, or settings, or the end of a taint.
type cure struct {
	cause *cause
	edits []diagnose.Edit
	mends []mend.Mend
	// route is a resource type, and untaints an address. Either may be empty.
	route, untaints string
	// judgement says what a person must decide before it is written. It is empty if there is nothing.
	judgement string
	// removes holds the planned changes that must be gone afterwards. A cure for a failed apply has none.
	removes []target
}

// A target is a planned change. Without a path it is the whole of one diagnosis.
type target struct {
	address string
	path    cty.Path
	cause   diagnose.Cause
}

func (c *cause) add(cures ...*cure) {
	for _, added := range cures {
		if added == nil {
			continue
		}
		added.cause = c
		if !slices.ContainsFunc(c.cures, func(other *cure) bool { return other.key() == added.key() }) {
			c.cures = append(c.cures, added)
		}
	}
}

// key is the same for a cause in every plan.
func (c *cause) key() string {
	return fmt.Sprintf("%q %q %q", c.root.command.RootModule, c.addresses, c.paths)
}

// name is for one line of text.
func (c *cause) name() string {
	const most = 3
	names := c.addresses
	if more := len(names) - most; more > 1 {
		names = append(slices.Clone(names[:most]), fmt.Sprintf("%d more", more))
	}
	return c.root.Safe(printable.Line(printable.List(names) + c.root.in()))
}

func (c *cure) isEdit() bool { return len(c.edits) > 0 }

func (c *cure) isSettings() bool { return c.route != "" || len(c.mends) > 0 }

// key is the same for a cure in every plan. It leaves out the values of an edit and of a skip,
// so that a value that is new in every plan is tried only once.
func (c *cure) key() string {
	var parts []string
	for _, edit := range c.edits {
		parts = append(parts, fmt.Sprint("edit ", edit.Action, edit.Reference))
	}
	for _, m := range c.mends {
		parts = append(parts, m.Subject())
	}
	return fmt.Sprintf("%s %s %q %q", c.cause.key(), c.route, c.untaints, strings.Join(parts, " "))
}
