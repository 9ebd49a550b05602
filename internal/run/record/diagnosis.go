package record

import (
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/wire/protocol"
)

// A Diagnosis is one broken rule, with all that could be a value left out. It is
// made only of names from schemas and of constants, and it is all that a warning or
// a report is written from.
type Diagnosis struct {
	Provider Provider
	CLI      CLI
	// Resource is the type. It is empty for a crash outside a resource's calls.
	Resource string
	Rule     contract.Rule
	Cause    Cause
	// Changes is empty if the fault is not at any one attribute.
	Changes []Change
	// Calls lists those that show the fault, in order.
	Calls []Call
	// Tolerated is set if the CLI lets it pass, so that it harms only dependents.
	Tolerated bool
	// Tainted is set if the CLI will replace the object only because of it.
	Tainted bool

	// Route is set if a route for the type would work, which is preferred to Mends.
	Route bool
	Mends []mend.Mend
}

// A Provider is a full source address and a version, which may be empty.
type Provider struct{ Address, Version string }

// A CLI is "terraform" or "tofu", and the version that it told the provider.
type CLI struct{ Name, Version string }

// A Call is one request to the provider.
type Call struct {
	// Method is the RPC's name in protocol 6.
	Method protocol.Method
	// Action is set for a plan or an apply.
	Action contract.Action
	// UnknownArguments is set if part of the configuration was not known yet.
	UnknownArguments bool
}

// A Change is the shape of what went wrong at one attribute.
type Change struct {
	Path     Path
	Kind     contract.Kind
	From, To Shape
}

// A Shape is as much of a value as may be shown.
type Shape string

// The shapes. Longer and Shorter compare a collection with the one before it.
const (
	Null    Shape = "null"
	Unknown Shape = "unknown"
	Known   Shape = "known"
	Longer  Shape = "longer"
	Shorter Shape = "shorter"
)

// A Cause is the likely reason for a fault.
type Cause string

// The causes.
const (
	Respelt            Cause = "respelt"
	ValueNotKept       Cause = "value-not-kept"
	ValueNotReturned   Cause = "value-not-returned"
	OldValueStays      Cause = "old-value-stays"
	UndeclaredDefault  Cause = "undeclared-default"
	StaleComputed      Cause = "stale-computed"
	LeftUnknown        Cause = "left-unknown"
	FailedHalfway      Cause = "failed-halfway"
	AlwaysUnknown      Cause = "always-unknown"
	AlwaysRecomputed   Cause = "always-recomputed"
	AlwaysReplaced     Cause = "always-replaced"
	UnknownIgnored     Cause = "unknown-ignored"
	LateReplacement    Cause = "late-replacement"
	UnstablePlan       Cause = "unstable-plan"
	PlanRewrites       Cause = "plan-rewrites"
	ObjectLost         Cause = "object-lost"
	ObjectNotFound     Cause = "object-not-found"
	ObjectKept         Cause = "object-kept"
	WriteOnlyReturned  Cause = "write-only-returned"
	InvalidReplacePath Cause = "invalid-replace-path"
	ProcessEnded       Cause = "process-ended"
)
