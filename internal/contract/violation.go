package contract

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// A Violation is one broken rule.
type Violation struct {
	Rule Rule
	Kind Kind
	// Summary is one or two whole sentences. The judges put no value into it.
	Summary string
	// Mismatches is empty if the fault is not at any one attribute.
	Mismatches []Mismatch
	// Tolerated is set if Terraform only logs it, because the legacy SDK asks for that.
	Tolerated bool
}

// A Mismatch is one place at which a value is not what a rule wants.
type Mismatch struct {
	Path      cty.Path
	Want, Got cty.Value
}

func mismatch(path cty.Path, want, got cty.Value) []Mismatch {
	return []Mismatch{{Path: path, Want: want, Got: got}}
}

// A Kind tells apart the ways of breaking one rule. Its text is an identifier,
// which may be stored but is never taken apart.
type Kind string

// The kinds of difference between two values.
const (
	BecameUnknown  Kind = "became-unknown"
	BecameKnown    Kind = "became-known"
	Appeared       Kind = "appeared"
	Vanished       Kind = "vanished"
	Changed        Kind = "changed"
	ChangedCase    Kind = "changed-case"
	ChangedSpacing Kind = "changed-spacing"
)

// The kinds that are not a difference between two values.
const (
	// WrongAction is a plan with another action than the rule allows.
	WrongAction Kind = "wrong-action"
	// InvalidReplacePath is a replacement because of an attribute that does not exist.
	InvalidReplacePath Kind = "invalid-replace-path"
	// WriteOnlyReturned is a reply with a value for a write-only attribute.
	WriteOnlyReturned Kind = "write-only-returned"
	// UnknownAfterApply is a result that still holds an unknown value.
	UnknownAfterApply Kind = "unknown-after-apply"
	// UnknownIdentity is an identity with an unknown value, where the object exists.
	UnknownIdentity Kind = "unknown-identity"
	// ObjectGone is a null value where there must be an object.
	ObjectGone Kind = "object-gone"
	// ObjectKept is an object in the plan or the result of a destroy.
	ObjectKept Kind = "object-kept"
	// Malformed is a reply that does not fit the schema.
	Malformed Kind = "malformed"
	// CallFailed is a crash, a hang, or an error from a call that the rule needs to succeed.
	CallFailed Kind = "call-failed"
)

// IsChange reports whether one known value was replaced by another, neither of them null.
func (k Kind) IsChange() bool { return k == Changed || k == ChangedCase || k == ChangedSpacing }

// Kind says how the two values differ.
func (m Mismatch) Kind() Kind {
	switch {
	case !m.Got.IsKnown():
		return BecameUnknown
	case !m.Want.IsKnown():
		return BecameKnown
	case m.Want.IsNull():
		return Appeared
	case m.Got.IsNull():
		return Vanished
	case m.Want.Type() != cty.String || m.Got.Type() != cty.String:
		return Changed
	case strings.EqualFold(m.Want.AsString(), m.Got.AsString()):
		return ChangedCase
	case strings.TrimSpace(m.Want.AsString()) == strings.TrimSpace(m.Got.AsString()):
		return ChangedSpacing
	default:
		return Changed
	}
}
