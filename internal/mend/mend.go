// Package mend cures faults of any provider, one attribute at a time.
//
// A mend is a pure function over a decoded call. It stores nothing, and knows no
// provider. It never hides a difference in meaning, and never makes a plan more
// destructive: where it would, it stands aside.
package mend

import "slices"

// The arguments of a mend block.
const (
	ArgEquivalent    = "equivalent"
	ArgPlanUnknown   = "plan_unknown"
	ArgFillUnknown   = "fill_unknown"
	ArgKeepKnown     = "keep_known"
	ArgRecomputeWhen = "recompute_when"
)

// A Mend is a `mend` block of the settings.
type Mend struct {
	// Type is the resource type, and Path the attribute, as in node_pool.disk_size.
	Type, Path string
	// Where is the block's file and line, as in asplanned.hcl:3.
	Where string

	// Equivalent keeps the user's value where the provider's means the same.
	Equivalent Equivalence `json:",omitempty"`
	// PlanUnknown plans the attribute as unknown when the resource changes anyway.
	// An argument that is set is unknown only while its configuration is.
	PlanUnknown bool `json:",omitempty"`
	// FillUnknown fills an unknown that is left after apply from a read, or else with null.
	FillUnknown bool `json:",omitempty"`
	// KeepKnown empties a plan that would do nothing but make such attributes unknown.
	KeepKnown bool `json:",omitempty"`
	// RecomputeWhen lists the paths of arguments. When one of them changes and the
	// attribute is not configured, its old value is not sent back to the provider.
	RecomputeWhen []string `json:",omitempty"`
}

// Equal reports whether two mends say the same, wherever they stand.
func (m Mend) Equal(other Mend) bool {
	return m.Type == other.Type && m.Path == other.Path && m.Equivalent == other.Equivalent &&
		m.PlanUnknown == other.PlanUnknown && m.FillUnknown == other.FillUnknown && m.KeepKnown == other.KeepKnown &&
		slices.Equal(m.RecomputeWhen, other.RecomputeWhen)
}

// DoesNothing reports whether the mend has no argument that is turned on.
func (m Mend) DoesNothing() bool { return m.Equal(Mend{Type: m.Type, Path: m.Path}) }

// An Equivalence names a way in which two different values mean the same.
type Equivalence string

// The equivalences.
const (
	Empty       Equivalence = "empty"
	Order       Equivalence = "order"
	Case        Equivalence = "case"
	Whitespace  Equivalence = "whitespace"
	Number      Equivalence = "number"
	JSON        Equivalence = "json"
	YAML        Equivalence = "yaml"
	Duration    Equivalence = "duration"
	Quantity    Equivalence = "quantity"
	Timestamp   Equivalence = "timestamp"
	CIDR        Equivalence = "cidr"
	TrailingDot Equivalence = "trailing_dot"
)

// Equivalences lists them all, in the order in which a suggestion prefers them:
// where several fit, the one that claims the least comes first.
func Equivalences() []Equivalence {
	return []Equivalence{Empty, Order, Number, CIDR, Timestamp, Whitespace, JSON, Duration, Quantity, Case, TrailingDot, YAML}
}
