// Package mend cures faults of any provider, one attribute at a time.
//
// A mend is a pure function over decoded calls. It stores nothing, and knows no provider. It hides
// only what its block claims, and never makes a plan more destructive: where it would, it stands aside.
//
// Each kind of mend is one file, with a type that implements Kind, and one entry in kinds. A Set
// takes a call through all kinds, both in a real run and when a suggestion is tested.
package mend

import (
	"fmt"
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// A Mend is one argument of a `mend` block. A block with several arguments gives several mends.
type Mend struct {
	// Type is a resource type or a pattern for path.Match, and Path the attribute, as in node_pool.disk_size.
	Type, Path string
	// Where limits the mend to some objects of the type.
	Where Where
	Kind  Kind
	// Origin is the block's file and line, as in asplanned.hcl:3.
	Origin string
}

// A Kind is what a mend does, with the values of its arguments. To take part in
// a call or in suggestions, it also implements some of the interfaces below.
type Kind interface {
	// arguments returns the names of its arguments. The first one names the kind, and the others are optional.
	arguments() []string
	// decode reads those arguments, of which the first is given.
	decode(map[string]cty.Value) (Kind, *ArgumentError)
	// encode is the inverse of decode.
	encode() map[string]cty.Value
	// check returns an error if the mend could never act on the attribute.
	check(attribute) error
	// risk says what the mend may get wrong, in short lines, since the CLI wraps a warning.
	risk() string
}

// kinds has one value of each kind, in the order in which they act on a call and are tried for a suggestion.
var kinds = []Kind{FillUnknown{}, RecomputeWhen{}, Equivalence(""), ServerAdds{}, Skip{}, KeepKnown{}, PlanUnknown{}}

// A kind acts once on a call, with all its mends for that object. So these methods do not look at their receivers.
type (
	// A reader edits the result of a refresh.
	reader interface {
		read(contract.ReadCall, []*Mend) (cty.Value, Outcome)
	}
	// A replanner asks the provider for another plan. All replanners act before any planner.
	replanner interface {
		replan(*planning, []*Mend)
	}
	// A planner edits the plan that the provider has made.
	planner interface {
		plan(*planning, []*Mend)
	}
	// An applier edits the result of an apply.
	applier interface {
		apply(Applying, []*Mend) (cty.Value, Outcome)
	}
	// A guesser names mends that may cure what is wrong at a place, or none. Suggest tests them.
	guesser interface {
		guess(search, place, name) []Mend
	}
)

// Argument returns the name of the argument that the mend stands for, such as plan_unknown.
func (m Mend) Argument() string { return m.Kind.arguments()[0] }

// Equivalence returns the equivalence that the mend claims, or "" if it is of another kind.
func (m Mend) Equivalence() Equivalence {
	e, _ := m.Kind.(Equivalence)
	return e
}

// Key is the same for mends that say the same, wherever they stand.
func (m Mend) Key() string {
	return fmt.Sprintf("%s %x", m.Subject(), values.FingerprintOf(cty.ObjectVal(m.Kind.encode())))
}

// Subject is the same for mends with the same argument on the same type, path and `where`, whatever its value.
func (m Mend) Subject() string {
	return fmt.Sprintf("%q %q %q %s", m.Type, m.Path, m.Where, m.Argument())
}

// Equal reports whether two mends say the same, wherever they stand.
func (m Mend) Equal(other Mend) bool { return m.Key() == other.Key() }

// IsPattern reports whether Type may name several types.
func (m Mend) IsPattern() bool { return strings.ContainsAny(m.Type, `*?[\`) }

// Names reports whether Type is a resource type, or a pattern that matches it.
func (m Mend) Names(resourceType string) bool {
	matched, _ := path.Match(m.Type, resourceType) // the settings refuse a malformed pattern
	return matched
}
